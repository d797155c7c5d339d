-- Blood pressure of stays with sepsis.
SELECT v.patientunitstayid, min(v.noninvasivemean) AS lowest, count(*) AS readings
FROM vitalaperiodic v WHERE EXISTS (SELECT 1 FROM diagnosis d WHERE d.patientunitstayid = v.patientunitstayid AND d.diagnosisstring LIKE '%sepsis%')
GROUP BY v.patientunitstayid;
