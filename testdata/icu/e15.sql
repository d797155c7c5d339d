-- Variety of tests in each hospital.
SELECT p.hospitalid, count(DISTINCT l.labname) AS tests, count(DISTINCT l.patientunitstayid) AS stays, count(*) AS results
FROM lab l JOIN patient p ON p.patientunitstayid = l.patientunitstayid GROUP BY p.hospitalid;
