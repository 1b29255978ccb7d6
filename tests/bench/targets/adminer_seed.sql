
CREATE TABLE customers (
    id INT AUTO_INCREMENT PRIMARY KEY,
    name VARCHAR(80) NOT NULL,
    email VARCHAR(120) UNIQUE,
    tier ENUM('basic', 'gold') NOT NULL DEFAULT 'basic'
);
CREATE TABLE products (
    id INT AUTO_INCREMENT PRIMARY KEY,
    title VARCHAR(80) NOT NULL,
    price DECIMAL(8, 2) NOT NULL,
    description TEXT,
    picture BLOB
);
CREATE TABLE orders (
    id INT AUTO_INCREMENT PRIMARY KEY,
    customer_id INT NOT NULL,
    product_id INT NOT NULL,
    quantity INT NOT NULL,
    placed DATE,
    FOREIGN KEY (customer_id) REFERENCES customers (id) ON DELETE CASCADE,
    FOREIGN KEY (product_id) REFERENCES products (id) ON DELETE CASCADE
);

INSERT INTO customers (name, email)
    SELECT CONCAT('Customer ', seq), CONCAT('customer', seq, '@example.com') FROM seq_1_to_60;
INSERT INTO products (title, price, description, picture)
    SELECT CONCAT('Product ', seq), seq * 2.5, 'In stock.', 'GIF89a' FROM seq_1_to_20;
INSERT INTO orders (customer_id, product_id, quantity, placed)
    SELECT 1 + seq % 60, 1 + seq % 20, 1 + seq % 4, '2024-01-01' + INTERVAL seq DAY FROM seq_1_to_120;

CREATE VIEW large_orders AS SELECT * FROM orders WHERE quantity > 2;
CREATE TRIGGER date_order BEFORE INSERT ON orders FOR EACH ROW SET NEW.placed = IFNULL(NEW.placed, CURDATE());
CREATE PROCEDURE orders_of (IN customer INT) SELECT * FROM orders WHERE customer_id = customer;
CREATE EVENT yearly_count ON SCHEDULE EVERY 1 YEAR DO SELECT COUNT(*) FROM orders;
