-- Drugs that each kind of unit orders most.
SELECT p.unittype, m.drugname, count(*) AS orders, count(DISTINCT m.patientunitstayid) AS stays
FROM medication m JOIN patient p ON p.patientunitstayid = m.patientunitstayid
WHERE m.drugname IS NOT NULL GROUP BY p.unittype, m.drugname ORDER BY orders DESC, p.unittype, m.drugname LIMIT 50;
