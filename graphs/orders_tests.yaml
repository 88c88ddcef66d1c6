# Tests of orders.yaml, with made-up rows.
project: reporting
database: ANALYTICS
schema: SALES

tests:
  an_order_that_is_sent_again_is_booked_once:
    given:
      "@landing/products/": ../sql/orders/files/products.csv
    steps:
      - given:
          "@landing/orders/monday.csv": |
            order_id,customer_id,product_id,quantity,unit_price,discount,ordered_at
            1,7,1,2,12.50,0,2026-03-02 09:00:00
            2,8,3,3,24.90,15,2026-03-02 10:00:00
            2,8,3,9,24.90,15,2026-03-02 10:05:00
        run: orders
        expect:
          new_orders: []
          order_line:
            - { order_id: 1, customer_id: 7, product_id: 1, quantity: 2, amount: 25.00 }
            - { order_id: 2, customer_id: 8, product_id: 3, quantity: 3, amount: 63.50 } # 74.70 less 15%, rounded
      - given:
          "@landing/orders/tuesday.csv": |
            order_id,customer_id,product_id,quantity,unit_price,discount,ordered_at
            1,7,1,5,12.50,0,2026-03-02 09:00:00
            3,7,4,1,59.00,10,2026-03-03 08:00:00
        run: orders
        expect:
          new_orders: []
          order_line: [{ order_id: 1, amount: 25.00 }, { order_id: 2, amount: 63.50 }, { order_id: 3, amount: 53.10 }]
          batch: [{ orders: 3, last_order_id: 2 }, { orders: 2, last_order_id: 3 }]
          run_log: [{ order_lines: 2 }, { order_lines: 3 }]

  orders_wait_in_the_stream_until_their_product_arrives:
    steps:
      - given:
          placed_order: [{ order_id: 1, customer_id: 7, product_id: 6, quantity: 2, unit_price: 15, discount: 0 }]
        run: orders
        fails: admit
        expect:
          new_orders: [{ order_id: 1 }]
          order_line: []
          run_log: [{ order_lines: 0 }] # the finalizer runs after a failure too
      - given:
          product: [{ product_id: 6, name: Scarf, list_price: 15 }]
        run: orders
        expect:
          new_orders: []
          order_line: [{ order_id: 1, amount: 30 }]

  sales_add_up_by_product_customer_and_day:
    given:
      product:
        - { product_id: 1, name: Mug, list_price: 49.99 }
        - { product_id: 2, name: Hoodie, list_price: 50 }
      order_line:
        - { order_id: 1, customer_id: 7, product_id: 1, quantity: 2, amount: 100, ordered_at: 2026-03-02 09:00:00 }
        - { order_id: 2, customer_id: 7, product_id: 2, quantity: 1, amount: 50, ordered_at: 2026-03-02 23:00:00 }
        - { order_id: 3, customer_id: 8, product_id: 1, quantity: 3, amount: 120, ordered_at: 2026-03-03 08:00:00 }
    expect:
      product_sales: [{ name: Mug, units: 5, revenue: 220 }, { name: Hoodie, units: 1, revenue: 50 }]
      customer_sales: [{ customer_id: 7, orders: 2, revenue: 150 }, { customer_id: 8, orders: 1, revenue: 120 }]
      sales_summary: [{ orders: 3, customers: 2, revenue: 270, best_product: Mug }]
      daily_sales: [{ day: 2026-03-02, orders: 2, revenue: 150 }, { day: 2026-03-03, orders: 1, revenue: 120 }]
      revenue_to_date: [{ day: 2026-03-02, revenue: 150 }, { day: 2026-03-03, revenue: 270 }]
      premium_product: [{ name: Hoodie }]
