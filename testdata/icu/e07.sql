-- Diagnoses and treatments that go together.
SELECT d.diagnosisstring, t.treatmentstring, count(DISTINCT d.patientunitstayid) AS stays
FROM diagnosis d JOIN treatment t ON t.patientunitstayid = d.patientunitstayid
WHERE d.diagnosispriority = 'Primary' GROUP BY d.diagnosisstring, t.treatmentstring ORDER BY stays DESC, 1, 2 LIMIT 20;
