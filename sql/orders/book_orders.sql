-- In one transaction both statements see the same orders, and the stream moves on only if both succeed.
DECLARE
    booked NUMBER;
BEGIN
    BEGIN TRANSACTION;
    INSERT INTO order_line (order_id, customer_id, product_id, quantity, amount, ordered_at)
        SELECT order_id, customer_id, product_id, quantity,
               net_amount(quantity, unit_price, discount_percent), ordered_at
        FROM new_orders;
    booked := SQLROWCOUNT;
    INSERT INTO batch (booked_at, orders, last_order_id)
        SELECT CURRENT_TIMESTAMP(), COUNT(*), MAX(order_id)
        FROM new_orders;
    COMMIT;
    RETURN booked || ' booked';
EXCEPTION
    WHEN OTHER THEN
        ROLLBACK;
        RAISE;
END;
