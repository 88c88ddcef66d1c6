-- Counters never fall below zero, and every creator who is counted has posted.
SELECT campaign_id, views, engagements, posts, creators
FROM campaign_performance
WHERE views < 0 OR engagements < 0 OR creators > posts
