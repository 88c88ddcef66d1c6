-- One reading of a post's counters for each moment. A row that is loaded later corrects an earlier one.
SELECT
    reading.post_id,
    reading.observed_at,
    reading.views,
    reading.likes,
    reading.shares
FROM raw.observation_feed AS reading
JOIN post ON post.post_id = reading.post_id
WHERE reading.views IS NOT NULL
    AND reading.observed_at >= post.posted_at
QUALIFY ROW_NUMBER() OVER (PARTITION BY reading.post_id, reading.observed_at ORDER BY reading.loaded_at DESC) = 1
