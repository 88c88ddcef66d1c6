# Eight feeds, a customer history (SCD2), marts in a second schema, and an alert. docs/recipes.md shows how to run it.
project: reporting
database: ANALYTICS
schema: BILLING
warehouse: TRANSFORM_WH
notify: { integration: ops_mail, to: ops@example.com }
vars:
  feeds:
    - { name: customers, key: [id, changed_on], columns: { id: INT, plan: VARCHAR, changed_on: DATE } }
    - { name: plans, key: plan, columns: { plan: VARCHAR, title: VARCHAR } }
    - { name: invoices, key: id, columns: { id: INT, customer_id: INT, cents: INT, issued_on: DATE } }
    - { name: payments, key: id, columns: { id: INT, customer_id: INT, cents: INT } }
    - { name: refunds, key: id, columns: { id: INT, customer_id: INT, cents: INT } }
    - { name: credits, key: id, columns: { id: INT, customer_id: INT, cents: INT } }
    - { name: teams, key: id, columns: { id: INT, name: VARCHAR } }
    - { name: tickets, key: id, columns: { id: INT, team_id: INT, minutes: INT } }

stages:
  inbox: { comment: One folder for each day and one file for each feed }
tables:
  <% feed.name %>:
    for_each: { feed: <% feeds %> }
    columns: <% feed.columns %>

graphs:
  billing_load:
    schedule: 0 2 * * * UTC
    root: auto
    nodes:
      copy_<% feed.name %>:
        for_each: { feed: <% feeds %> }
        sql: COPY INTO <% feed.name %> FROM @inbox PATTERN = '.*<% feed.name %>[.]csv' FILE_FORMAT = (SKIP_HEADER = 1)
      keys_hold:
        after: copy_*
        gate:
          <% feed.name %>: { for_each: { feed: <% feeds %> }, unique: <% feed.key %>, not_null: <% feed.key %> }
      customer_history: { after: keys_hold, dynamic_table: ../sql/billing/customer_history.sql }
  billing_marts:
    after: billing_load
    root: auto
    table_schema: FINANCE
    nodes:
      plan_revenue: { dynamic_table: ../sql/billing/plan_revenue.sql, refresh_mode: full }
      balance: { dynamic_table: ../sql/billing/balance.sql }
      team_load: { dynamic_table: ../sql/billing/team_load.sql }

tests:
  only_a_new_plan_starts_a_version:
    steps:
      - given: { "@inbox/1/customers.csv": "id,plan,changed_on\n1,basic,2026-03-01" }
        run: billing_load
        expect: { customer_history: [{ plan: basic, valid_from: 2026-03-01, valid_to: null }] }
      - given: { "@inbox/2/customers.csv": "id,plan,changed_on\n1,basic,2026-03-02\n1,pro,2026-03-05" }
        run: billing_load
        expect: { customer_history: [{ plan: basic, valid_to: 2026-03-05 }, { plan: pro, valid_to: null }] }
      - given: { "@inbox/3/customers.csv": "id,plan,changed_on\n1,pro,2026-03-04" } # arrives late
        run: billing_load
        expect: { customer_history: [{ plan: basic, valid_to: 2026-03-04 }, { plan: pro, valid_to: null }] }
  an_invoice_counts_for_the_plan_of_its_day:
    given:
      plans: [{ plan: basic, title: Basic }, { plan: pro, title: Pro }]
      customers: [{ id: 1, plan: basic, changed_on: 2026-03-01 }, { id: 1, plan: pro, changed_on: 2026-03-05 }]
      invoices:
        - { id: 1, customer_id: 1, cents: 900, issued_on: 2026-03-04 }
        - { id: 2, customer_id: 1, cents: 2900, issued_on: 2026-03-05 }
    expect: { plan_revenue: [{ title: Basic, cents: 900 }, { title: Pro, cents: 2900 }] }
  a_repeated_payment_stops_the_load:
    given: { "@inbox/1/payments.csv": "id,customer_id,cents\n1,1,900\n1,1,900" }
    run: billing_load
    fails: keys_hold
