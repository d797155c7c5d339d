-- The last setting of each ventilator control.
SELECT r.respchartvaluelabel, count(*) AS settings
FROM respiratorycharting r JOIN (SELECT patientunitstayid, respchartvaluelabel, max(respchartoffset) AS latest FROM respiratorycharting GROUP BY 1, 2) z
  ON z.patientunitstayid = r.patientunitstayid AND z.respchartvaluelabel = r.respchartvaluelabel AND z.latest = r.respchartoffset
GROUP BY r.respchartvaluelabel;
