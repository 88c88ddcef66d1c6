-- The latest insights for each post, out of the JSON they arrive in. A failed request has no post.
SELECT
    payload:post_id::NUMBER AS post_id,
    payload:media_type::STRING AS media_type,
    payload:metrics.reach::NUMBER AS reach,
    ZEROIFNULL(payload:metrics.saves::NUMBER) AS saves,
    loaded_at
FROM raw.instagram_feed
WHERE payload:post_id::NUMBER IS NOT NULL
QUALIFY ROW_NUMBER() OVER (PARTITION BY payload:post_id::NUMBER ORDER BY loaded_at DESC) = 1
