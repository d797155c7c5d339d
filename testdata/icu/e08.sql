-- Drugs that are both ordered and infused.
SELECT m.drugname, count(*) AS pairs
FROM medication m JOIN infusiondrug i ON i.patientunitstayid = m.patientunitstayid AND i.infusionoffset BETWEEN m.drugstartoffset AND m.drugstopoffset
WHERE m.routeadmin = 'IV' GROUP BY m.drugname;
