project: shop
database: DB
schema: S
warehouse: WH
graphs:
  load:
    strategy: atomic
    schedule: 0 3 1 1 * UTC
    notify: {integration: ops, to: ops@example.com}
    nodes:
      total: {table_schema: MARTS, dynamic_table: "SELECT COUNT(*) AS n FROM s.orders"}
  publish:
    after: load
    nodes:
      copy: {sql: INSERT INTO published SELECT n FROM marts.total}
  slow:
    schedule: 0 3 1 1 * UTC
    nodes:
      wait: {sql: CALL SYSTEM$WAIT(600)}
      note: {after: wait, sql: SELECT 'new'}
