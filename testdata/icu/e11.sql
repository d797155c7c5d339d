-- How much is recorded of each stay.
SELECT p.patientunitstayid, l.n AS labs, v.n AS pressures, m.n AS orders
FROM patient p
LEFT JOIN (SELECT patientunitstayid, count(*) AS n FROM lab GROUP BY 1) l ON l.patientunitstayid = p.patientunitstayid
LEFT JOIN (SELECT patientunitstayid, count(*) AS n FROM vitalaperiodic GROUP BY 1) v ON v.patientunitstayid = p.patientunitstayid
LEFT JOIN (SELECT patientunitstayid, count(*) AS n FROM medication GROUP BY 1) m ON m.patientunitstayid = p.patientunitstayid
WHERE p.unittype = 'MICU';
