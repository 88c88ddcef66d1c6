SELECT customer_id, COUNT(*) AS orders, SUM(amount) AS revenue
FROM order_line
GROUP BY customer_id
