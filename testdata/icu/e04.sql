-- The first lactate of each stay, against its outcome.
SELECT p.hospitaldischargestatus, count(*) AS stays, avg(f.labresult) AS lactate
FROM patient p JOIN (SELECT patientunitstayid, labresult, row_number() OVER (PARTITION BY patientunitstayid ORDER BY labresultoffset, labid) AS n FROM lab WHERE labname = 'lactate') f
  ON f.patientunitstayid = p.patientunitstayid AND f.n = 1
GROUP BY p.hospitaldischargestatus;
