-- Invoices by the plan that the customer had on the day of the invoice. One with no known plan has no title.
SELECT plans.title, COUNT(*) AS invoices, SUM(invoices.cents) AS cents
FROM billing.invoices
LEFT JOIN billing.customer_history AS history
  ON history.customer_id = invoices.customer_id
  AND invoices.issued_on >= history.valid_from
  AND (invoices.issued_on < history.valid_to OR history.valid_to IS NULL)
LEFT JOIN billing.plans ON plans.plan = history.plan
GROUP BY plans.title
