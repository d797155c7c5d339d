-- The highest results of each test.
SELECT labname, labid, labresult
FROM (SELECT labname, labid, labresult, row_number() OVER (PARTITION BY labname ORDER BY labresult DESC NULLS LAST, labid) AS n FROM lab) r WHERE n <= 3;
