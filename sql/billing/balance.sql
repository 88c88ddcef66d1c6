-- What each customer owes. A refund returns a payment, and a credit waives part of an invoice.
SELECT customer_id, SUM(cents) AS cents_owed
FROM (
  SELECT customer_id, cents FROM billing.invoices
  UNION ALL SELECT customer_id, -cents FROM billing.payments
  UNION ALL SELECT customer_id, cents FROM billing.refunds
  UNION ALL SELECT customer_id, -cents FROM billing.credits
)
GROUP BY customer_id
