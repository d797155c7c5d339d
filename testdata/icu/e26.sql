-- Pressure and lactate on each day of stays on norepinephrine.
WITH treated AS (SELECT DISTINCT patientunitstayid FROM infusiondrug WHERE drugname LIKE 'Norepinephrine%'),
pressure AS (SELECT patientunitstayid, floor(observationoffset / 1440) AS day, min(noninvasivemean) AS lowest FROM vitalaperiodic GROUP BY 1, 2),
lactate AS (SELECT patientunitstayid, floor(labresultoffset / 1440) AS day, max(labresult) AS highest FROM lab WHERE labname = 'lactate' GROUP BY 1, 2)
SELECT p.day, avg(p.lowest) AS pressure, avg(l.highest) AS lactate
FROM treated t JOIN pressure p ON p.patientunitstayid = t.patientunitstayid LEFT JOIN lactate l ON l.patientunitstayid = p.patientunitstayid AND l.day = p.day
GROUP BY p.day;
