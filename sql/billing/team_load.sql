-- The support work of each team, including one that had none.
SELECT teams.name AS team, COUNT(tickets.id) AS tickets, COALESCE(SUM(tickets.minutes), 0) AS minutes
FROM billing.teams
LEFT JOIN billing.tickets ON tickets.team_id = teams.id
GROUP BY teams.name
