-- Sodium and potassium from one draw.
SELECT round(a.labresult) AS sodium, avg(b.labresult) AS potassium, count(*) AS draws
FROM lab a JOIN lab b ON b.patientunitstayid = a.patientunitstayid AND b.labresultoffset = a.labresultoffset
WHERE a.labname = 'sodium' AND b.labname = 'potassium' GROUP BY 1;
