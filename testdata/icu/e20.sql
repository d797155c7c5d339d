-- Each result's share of its kind of test.
SELECT labtypeid, labname, max(share) AS largest
FROM (SELECT labtypeid, labname, labresult / sum(labresult) OVER (PARTITION BY labtypeid) AS share FROM lab WHERE labresult > 0) s GROUP BY labtypeid, labname;
