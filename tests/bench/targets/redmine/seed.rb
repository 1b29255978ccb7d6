# Runs in Redmine, in the state folder: two projects with every module in use, and the administrator's lists.

ActiveRecord::Migration.verbose = false
ActiveRecord::MigrationContext.new(Rails.root.join("db/migrate").to_s, ActiveRecord::SchemaMigration).migrate
ActiveRecord::Base.descendants.each(&:reset_column_information)
Redmine::DefaultData::Loader.load("en")

Setting.login_required = "1"
Setting.notified_events = []
Setting.rest_api_enabled = "1"
# Otherwise a look at the repository would import commits.
Setting.autofetch_changesets = "0"
# What is at its default has no row, and a first edit of it would look like a new record.
Setting.available_settings.each_key { |name| Setting[name] = Setting[name] }
PREFERENCES = %i[
  bookmarked_project_ids comments_sorting default_issue_query default_project_query history_default_tab
  my_page_layout my_page_settings no_self_notified notify_about_high_priority_issues recently_used_projects
  textarea_font toolbar_language_options warn_on_leaving_unsaved
].freeze

password = ENV.fetch("BENCH_PASSWORD")
admin = User.current = User.find_by!(login: "admin")
admin.update!(password: password, must_change_passwd: false)
alice = User.create!(login: "alice", firstname: "Alice", lastname: "Holt", mail: "alice@example.com", password: password)
EmailAddress.create!(user: admin, address: "desk@example.com")
[admin, alice].product(PREFERENCES) { |user, name| user.pref[name] = user.pref[name] }
# Pages make these when they first need them.
[admin, alice].each { |user| [user.pref.save!, user.atom_key, user.api_key] }
[User.anonymous, Group.anonymous, Group.non_member, Role.anonymous, Role.non_member]

crew = Group.create!(name: "Field crew", users: [alice])
IssueCustomField.create!(
  name: "Basin", field_format: "list", possible_values: %w[North South], is_for_all: true, is_filter: true,
  trackers: Tracker.all
)
manager, developer = Role.givable.first(2)

attach = lambda do |container, name|
  Attachment.create!(container: container, author: admin, file: "Readings for #{name}\n", filename: name)
end

{"rivers" => 30, "hills" => 6}.each do |identifier, count|
  project = Project.create!(
    name: identifier.capitalize, identifier: identifier, description: "The survey of #{identifier}.",
    enabled_module_names: Redmine::AccessControl.available_project_modules, trackers: Tracker.all
  )
  Member.create!(project: project, principal: admin, roles: [manager])
  Member.create!(project: project, principal: identifier == "rivers" ? alice : crew, roles: [developer])
  versions = %w[Spring Autumn].map { |name| project.versions.create!(name: name, effective_date: Date.today + 60) }
  categories = %w[Gauges Maps].map { |name| project.issue_categories.create!(name: name) }

  issues = (1..count).map do |n|
    Issue.create!(
      project: project, tracker: Tracker.sorted[n % 3], author: n.even? ? admin : alice,
      assigned_to: n % 3 == 0 ? alice : admin, subject: "Check station #{n}", description: "The level rose in week #{n}.",
      fixed_version: versions[n % 2], category: categories[n % 2], start_date: Date.today, due_date: Date.today + n
    )
  end
  issues.each_slice(3).map(&:last).each do |issue|
    issue.reload.init_journal(alice, "Seen on the last visit.")
    issue.update!(description: "#{issue.description} It fell again.", done_ratio: 30)
    attach.call(issue, "station-#{issue.id}.txt")
    Watcher.create!(watchable: issue, user: alice)
    TimeEntry.create!(
      project: project, issue: issue, user: admin, author: admin, hours: 2, spent_on: Date.today,
      activity: TimeEntryActivity.first
    )
  end
  IssueRelation.create!(issue_from: issues[-1].reload, issue_to: issues[-2].reload, relation_type: "relates")
  IssueQuery.create!(project: project, user: admin, name: "Open in #{identifier}", visibility: Query::VISIBILITY_PUBLIC)

  news = News.create!(project: project, author: admin, title: "The season opens", description: "Visits start soon.")
  Comment.create!(commented: news, author: alice, comments: "The boat is ready.")
  attach.call(Document.create!(project: project, category: DocumentCategory.first, title: "Handbook"), "handbook.txt")
  attach.call(project, "stations.txt")

  board = Board.create!(project: project, name: "General", description: "Talk about the survey.")
  topic = Message.create!(board: board, author: admin, subject: "Which gauge?", content: "The old one drifts.")
  Message.create!(board: board, author: alice, parent: topic, subject: "RE: Which gauge?", content: "The new one.")

  {"Wiki" => "See [[Stations]].", "Stations" => "There are #{count}."}.each do |title, text|
    page = WikiPage.new(wiki: project.reload.wiki, title: title)
    page.save_with_content(WikiContent.new(text: "h1. #{title}\n\n#{text}", author: admin)) or raise title
    page.reload.content.update!(text: "#{page.content.text}\n\nh2. Notes\n\nKept up to date.")
    attach.call(page, "#{title.downcase}.txt")
  end
end

# The path is relative, because each start has a copy of the state in another place.
Repository::Git.create!(project: Project.find("rivers"), identifier: "survey", url: "survey/.git").fetch_changesets
