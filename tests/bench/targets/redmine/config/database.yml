production:
  adapter: sqlite3
  database: <%= Dir.pwd %>/db.sqlite3
  timeout: 9000
