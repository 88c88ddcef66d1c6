-- Fifty more generated orders arrive.
INSERT INTO analytics.raw.orders
SELECT order_id, ABS(HASH(order_id, 'customer')) % 40 + 1, product_id, ABS(HASH(order_id, 'quantity')) % 5 + 1,
       list_price, IFF(order_id % 7 = 0, 10, 0), CURRENT_TIMESTAMP()::TIMESTAMP_NTZ
FROM (
    SELECT ROW_NUMBER() OVER (ORDER BY SEQ4()) + (SELECT MAX(order_id) FROM analytics.raw.orders) AS order_id
    FROM TABLE(GENERATOR(ROWCOUNT => 50))
)
JOIN analytics.raw.product ON product_id = ABS(HASH(order_id, 'product')) % 5 + 1;
