-- Oxygen given within an hour of a blood gas.
SELECT l.patientunitstayid, count(*) AS pairs, min(l.labresult) AS lowest
FROM lab l JOIN respiratorycharting r ON r.patientunitstayid = l.patientunitstayid AND r.respchartoffset BETWEEN l.labresultoffset - 60 AND l.labresultoffset
WHERE l.labname = 'paO2' AND r.respchartvaluelabel = 'FiO2' GROUP BY l.patientunitstayid;
