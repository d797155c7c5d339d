-- Creatinine in the two days after vancomycin was started.
SELECT m.patientunitstayid, max(l.labresult) AS peak
FROM medication m JOIN lab l ON l.patientunitstayid = m.patientunitstayid AND l.labresultoffset BETWEEN m.drugstartoffset AND m.drugstartoffset + 2880
WHERE lower(m.drugname) LIKE '%vancomycin%' AND l.labname = 'creatinine' GROUP BY m.patientunitstayid;
