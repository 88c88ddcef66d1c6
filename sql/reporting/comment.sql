-- The comments on posts that count, each in its latest wording.
SELECT
    feed.comment_id,
    feed.post_id,
    feed.commented_at,
    TRIM(feed.body) AS body,
    DATEDIFF(minute, post.posted_at, feed.commented_at) AS minutes_after_post,
    feed.body ILIKE ANY ('%free followers%', '%link in bio%') AS is_spam
FROM raw.comment_feed AS feed
JOIN post ON post.post_id = feed.post_id
WHERE feed.body IS NOT NULL
QUALIFY ROW_NUMBER() OVER (PARTITION BY feed.comment_id ORDER BY feed.loaded_at DESC) = 1
