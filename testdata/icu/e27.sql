-- Orders by region and route, with totals.
SELECT h.region, m.routeadmin, count(*) AS orders
FROM medication m JOIN patient p ON p.patientunitstayid = m.patientunitstayid LEFT JOIN hospital h ON h.hospitalid = p.hospitalid
GROUP BY ROLLUP (h.region, m.routeadmin);
