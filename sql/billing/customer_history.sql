-- One row for each period in which a customer had one plan. valid_to is the first day of the next period, or NULL.
-- The periods are derived from all changes, so one that arrives late lands in its place.
WITH plan_change AS (
  SELECT id, plan, changed_on
  FROM customers
  QUALIFY plan IS DISTINCT FROM LAG(plan) OVER (PARTITION BY id ORDER BY changed_on)
)
SELECT
  id AS customer_id,
  plan,
  changed_on AS valid_from,
  LEAD(changed_on) OVER (PARTITION BY id ORDER BY changed_on) AS valid_to
FROM plan_change
