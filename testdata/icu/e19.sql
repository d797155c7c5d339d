-- Events of each day, in teaching hospitals.
WITH events AS (
  SELECT patientunitstayid, labresultoffset AS minute, 'lab' AS kind FROM lab
  UNION ALL SELECT patientunitstayid, drugstartoffset, 'drug' FROM medication
  UNION ALL SELECT patientunitstayid, treatmentoffset, 'treatment' FROM treatment)
SELECT e.kind, floor(e.minute / 1440) AS day, count(*) AS events, count(DISTINCT e.patientunitstayid) AS stays
FROM events e JOIN patient p ON p.patientunitstayid = e.patientunitstayid JOIN hospital h ON h.hospitalid = p.hospitalid
WHERE h.teachingstatus GROUP BY 1, 2;
