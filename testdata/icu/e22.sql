-- Drugs of stays with a history of diabetes, by outcome.
SELECT m.drugname, p.hospitaldischargestatus, count(*) AS orders
FROM medication m JOIN patient p ON p.patientunitstayid = m.patientunitstayid
WHERE m.patientunitstayid IN (SELECT patientunitstayid FROM pasthistory WHERE pasthistorypath LIKE '%Diabetes%')
GROUP BY m.drugname, p.hospitaldischargestatus HAVING count(*) >= 20;
