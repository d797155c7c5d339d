-- Other stays with the same coded diagnosis.
SELECT a.patientunitstayid, count(DISTINCT b.patientunitstayid) AS others
FROM diagnosis a JOIN diagnosis b ON b.icd9code = a.icd9code AND b.patientunitstayid <> a.patientunitstayid
WHERE a.diagnosispriority = 'Primary' AND a.activeupondischarge GROUP BY a.patientunitstayid;
