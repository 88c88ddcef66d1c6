# A small pipeline to start from. sql/sample.sql creates its database, warehouse and source.
project: example
database: DAGCTL_EXAMPLE
schema: SHOP
warehouse: EXAMPLE_WH

# Tables that the pipeline uses and does not deploy. `dagctl test` compiles all SQL against them.
sources:
  orders:
    columns: { order_id: NUMBER(9), ordered_on: DATE, status: VARCHAR, amount: "NUMBER(9, 2)" }
  revenue_log:
    columns: { logged_at: TIMESTAMP_LTZ, revenue: "NUMBER(12, 2)" }

graphs:
  example:
    schedule: 0 6 * * * UTC
    nodes:
      # A dynamic table, and the task that refreshes it.
      paid_orders:
        dynamic_table: SELECT order_id, ordered_on, amount FROM orders WHERE status = 'paid'

      # Each "after" is checked against the tables that the SQL reads.
      daily_revenue:
        after: paid_orders
        dynamic_table: ../sql/daily_revenue.sql
        key: ordered_on  # `dagctl preview` pairs rows by it, to show which ones change

      # Any statement, CALL or Scripting block.
      record_total:
        after: daily_revenue
        sql: INSERT INTO revenue_log SELECT CURRENT_TIMESTAMP(), SUM(revenue) FROM daily_revenue

# The freshness and data-quality checks that `dagctl check` runs.
checks:
  daily_revenue:
    max_age: 25h
    min_rows: 1

# `dagctl test` runs these on a throw-away emulator, with no account.
tests:
  only_paid_orders_count:
    given:
      orders:
        - { ordered_on: 2026-01-05, status: paid, amount: 20 }
        - { ordered_on: 2026-01-05, status: paid, amount: 5.50 }
        - { ordered_on: 2026-01-05, status: cancelled, amount: 99 }
        - { ordered_on: 2026-01-06, status: paid, amount: 10 }
    run: example
    expect:
      daily_revenue:
        - { ordered_on: 2026-01-05, orders: 2, revenue: 25.50 }
        - { ordered_on: 2026-01-06, orders: 1, revenue: 10 }
      revenue_log: [{ revenue: 35.50 }]
