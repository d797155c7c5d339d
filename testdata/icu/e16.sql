-- Fluids of the sickest stays.
SELECT io.celllabel, count(*) AS entries, sum(io.cellvaluenumeric) AS volume
FROM intakeoutput io JOIN apachepatientresult a ON a.patientunitstayid = io.patientunitstayid JOIN patient p ON p.patientunitstayid = a.patientunitstayid
WHERE a.apacheversion = 'IVa' AND a.apachescore > 100 AND p.unitdischargestatus = 'Alive' GROUP BY io.celllabel;
