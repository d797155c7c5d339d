-- Readings above the stay's own mean.
SELECT count(*) AS readings FROM vitalaperiodic v
WHERE v.noninvasivesystolic > (SELECT 1.3 * avg(w.noninvasivesystolic) FROM vitalaperiodic w WHERE w.patientunitstayid = v.patientunitstayid);
