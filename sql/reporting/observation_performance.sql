-- What each post gained each day. The counters are running totals, so a day's gain is its last reading less that of
-- the day observed before.
WITH day_end AS (
    SELECT post_id, observed_at::DATE AS observed_on, observed_at, views, likes, shares
    FROM observation_history
    QUALIFY ROW_NUMBER() OVER (PARTITION BY post_id, observed_at::DATE ORDER BY observed_at DESC) = 1
)

SELECT
    post_id,
    observed_on,
    observed_at,
    views AS views_to_date,
    views - LAG(views, 1, 0) OVER (PARTITION BY post_id ORDER BY observed_on) AS views_gained,
    -- Likes can be hidden for a while. They gain nothing then, and catch up on the day they show again.
    ZEROIFNULL(likes - ZEROIFNULL(LAG(likes) IGNORE NULLS OVER (PARTITION BY post_id ORDER BY observed_on)))
        AS likes_gained,
    shares - LAG(shares, 1, 0) OVER (PARTITION BY post_id ORDER BY observed_on) AS shares_gained
FROM day_end
