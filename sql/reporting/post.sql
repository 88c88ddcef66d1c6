-- The posts that count, with the hashtags in their captions.
SELECT
    post_id,
    channel_id,
    posted_at,
    REGEXP_SUBSTR_ALL(LOWER(COALESCE(caption, '')), '#[a-z0-9_]+') AS hashtags
FROM post_diagnostics
WHERE verdict = 'counts'
