WITH by_customer AS (
    SELECT COUNT(*) AS customers, SUM(orders) AS orders FROM customer_sales
), by_product AS (
    SELECT SUM(revenue) AS revenue, MAX_BY(name, revenue) AS best_product FROM product_sales
)
SELECT orders, customers, revenue, best_product
FROM by_customer CROSS JOIN by_product
