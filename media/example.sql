-- Click "Optimize" above a statement. No database is needed: the tables are defined at the end of this file.
-- 点击语句上方的“优化”。无需数据库：表结构就在本文件末尾。

SELECT o.id, o.total
FROM orders o
WHERE DATE(o.created_at) = '2024-06-15';

SELECT o.id, o.order_no, c.email
FROM orders o
JOIN customers c ON c.id = o.customer_id
WHERE c.email = 'user4711@example.net'
   OR o.order_no = '202406190123456';

SELECT c.id, c.email
FROM customers c
WHERE c.country = 'NZ'
  AND (SELECT COUNT(*) FROM orders o WHERE o.customer_id = c.id) > 0;

CREATE TABLE customers (
  id INT NOT NULL PRIMARY KEY,
  email VARCHAR(80) NOT NULL,
  country CHAR(2) NOT NULL,
  KEY idx_customers_email (email)
);

CREATE TABLE orders (
  id BIGINT NOT NULL PRIMARY KEY,
  order_no VARCHAR(20) NOT NULL,
  customer_id INT NOT NULL,
  total DECIMAL(12, 2) NOT NULL,
  created_at DATETIME NOT NULL,
  KEY idx_orders_no (order_no),
  KEY idx_orders_customer (customer_id),
  KEY idx_orders_created (created_at)
);
