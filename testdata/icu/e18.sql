-- Results taken in the same minute as a blood pressure.
SELECT l.labname, count(*) AS results, avg(v.noninvasivemean) AS pressure
FROM lab l JOIN vitalaperiodic v ON v.patientunitstayid = l.patientunitstayid AND v.observationoffset = l.labresultoffset GROUP BY l.labname;
