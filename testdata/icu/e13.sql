-- Orders of stays that have no diagnosis.
SELECT m.routeadmin, count(*) AS orders FROM medication m
WHERE NOT EXISTS (SELECT 1 FROM diagnosis d WHERE d.patientunitstayid = m.patientunitstayid) GROUP BY m.routeadmin;
