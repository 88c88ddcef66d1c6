-- The latest version of every post, and why it does or does not count.
SELECT
    post_id,
    channel_id,
    caption,
    posted_at,
    COUNT(*) OVER (PARTITION BY post_id) AS times_delivered,
    CASE
        WHEN LOWER(status) = 'deleted' THEN 'deleted'
        WHEN channel_id IS NULL THEN 'no channel'
        WHEN posted_at IS NULL THEN 'no date'
        ELSE 'counts'
    END AS verdict
FROM raw.post_feed
QUALIFY ROW_NUMBER() OVER (PARTITION BY post_id ORDER BY loaded_at DESC) = 1
