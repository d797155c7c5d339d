-- Each order beside the number of its drug's routes.
SELECT m.routeadmin, count(*) AS orders, avg(r.routes) AS routes
FROM medication m LEFT JOIN (SELECT drughiclseqno, count(DISTINCT routeadmin) AS routes FROM medication GROUP BY drughiclseqno) r ON r.drughiclseqno = m.drughiclseqno
GROUP BY m.routeadmin;
