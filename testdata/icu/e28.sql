-- The running balance of each stay that died.
SELECT patientunitstayid, max(balance) AS peak
FROM (SELECT patientunitstayid, sum(nettotal) OVER (PARTITION BY patientunitstayid ORDER BY intakeoutputoffset) AS balance FROM intakeoutput) b
WHERE patientunitstayid IN (SELECT patientunitstayid FROM patient WHERE unitdischargestatus = 'Expired') GROUP BY patientunitstayid;
