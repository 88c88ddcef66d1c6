# Orders are booked as they arrive, each exactly once. sql/sample.sql makes the sources and the plain tables.
project: reporting
database: ANALYTICS
schema: SALES
warehouse: TRANSFORM_WH

streams:
  new_orders:
    source: raw.orders
    append_only: true
    show_initial_rows: true

functions:
  net_amount:
    args:
      quantity: NUMBER(9)
      unit_price: NUMBER(9, 2)
      discount_percent: NUMBER(3)
    returns: NUMBER(12, 2)
    body: ROUND(quantity * unit_price * (100 - discount_percent) / 100, 2)

procedures:
  book_orders:
    returns: VARCHAR
    body: ../sql/orders/book_orders.sql

graphs:
  orders:
    on_stream: new_orders
    nodes:
      # A gate only looks, so orders that it holds back stay in the stream.
      admit:
        serverless: { target_completion_interval: 5m }
        parameters: { user_task_minimum_trigger_interval_in_seconds: 10 }
        gate:
          raw.product:
            coverage: { product_id: { of: new_orders } }
      book:
        after: admit
        serverless: { max_size: small }
        sql: |
          DECLARE
            result VARCHAR;
          BEGIN
            CALL book_orders() INTO :result;
            CALL SYSTEM$SET_RETURN_VALUE(:result);
          END

      product_sales:
        after: book
        serverless: true
        dynamic_table: ../sql/orders/product_sales.sql
      customer_sales:
        after: book
        serverless: true
        dynamic_table: ../sql/orders/customer_sales.sql

      sales_summary:
        after: [product_sales, customer_sales]
        serverless: true
        dynamic_table: ../sql/orders/sales_summary.sql

      log_run:
        finalizer: true
        serverless: true
        sql: INSERT INTO run_log SELECT CURRENT_TIMESTAMP(), COUNT(*) FROM order_line

# Snowflake keeps these up to date by itself, with no task.
dynamic_tables:
  daily_sales:
    target_lag: downstream
    query: SELECT ordered_at::DATE AS day, COUNT(*) AS orders, SUM(amount) AS revenue FROM order_line GROUP BY 1
  revenue_to_date:
    target_lag: 1m
    query: SELECT day, SUM(revenue) OVER (ORDER BY day) AS revenue FROM daily_sales

materialized_views:
  large_order:
    query: SELECT order_id, customer_id, amount FROM order_line WHERE amount >= 200
