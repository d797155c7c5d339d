-- The median of each test, in the South.
SELECT l.labname, median(l.labresult) AS middle
FROM lab l JOIN patient p ON p.patientunitstayid = l.patientunitstayid JOIN hospital h ON h.hospitalid = p.hospitalid
WHERE h.region = 'South' GROUP BY l.labname;
