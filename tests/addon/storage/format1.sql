BEGIN TRANSACTION;
CREATE TABLE bodies (
    id INTEGER PRIMARY KEY REFERENCES requests,
    content BLOB NOT NULL
);
INSERT INTO "bodies" VALUES(1,X'7801758EB16AC3301086F73EC5914531841C9D0A415286C6740964E9563AA8F619299175463AD340E9BBD7262E64686FB8E5BEFBFE5F7F8C229C805313437331AB8EA4F1EB378557B501155AF3A4DEB7670E69ADF6AAAA56F640918434DE1EED032CA3FF35B92160EBC41592C9F9F8AB43556DE0AB27F1DCEE401DEA63FD5AABEF29E285FFD0779C7BB8D166E022E01A099C0C26162A5687348C02C9F564244824BB14B2CF99DC5D618DB3E9AEB7039FA93318272ADBE3BC353A0B7A397891A1EC102916FAF494693BE509DAD32833F703161D6799');
INSERT INTO "bodies" VALUES(2,X'7801CBCF0600014B00DB');
INSERT INTO "bodies" VALUES(3,X'7801CBCF0600014B00DB');
INSERT INTO "bodies" VALUES(4,X'7801CBCF0600014B00DB');
CREATE TABLE domains (
    domain TEXT PRIMARY KEY,
    verdict TEXT NOT NULL,
    kind TEXT NOT NULL,
    danger INTEGER NOT NULL,
    evidence TEXT NOT NULL,
    registrar TEXT NOT NULL,
    expires TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE findings (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    digest TEXT NOT NULL,
    url TEXT NOT NULL,
    PRIMARY KEY (name, digest)
) WITHOUT ROWID;
INSERT INTO "findings" VALUES('host','mentions','elsewhere.test','a283658f64e002f8','http://shop.test/');
CREATE TABLE gaps (
    kind TEXT NOT NULL,
    page TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (kind, page, detail)
) WITHOUT ROWID;
CREATE TABLE hints (
    hint TEXT PRIMARY KEY,
    page TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE leads (
    kind TEXT NOT NULL,
    method TEXT NOT NULL,
    url TEXT NOT NULL,
    page TEXT NOT NULL,
    PRIMARY KEY (kind, method, url)
) WITHOUT ROWID;
CREATE TABLE links (
    url TEXT NOT NULL,
    referrer TEXT NOT NULL,
    kind TEXT NOT NULL,
    domain TEXT NOT NULL,
    status TEXT NOT NULL,
    verdict TEXT NOT NULL,
    target TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (url, referrer)
) WITHOUT ROWID;
CREATE TABLE meta (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "meta" VALUES('ending','{"reason":"it was interrupted","seconds":10.920070223999915}');
INSERT INTO "meta" VALUES('grouping','{"state":[7,8.0,800.0],"groups":[[1,"http://shop.test/",1,[]],[2,"http://shop.test/robots.txt",0,[]],[3,"http://shop.test/sitemap.xml",0,[]],[4,"http://shop.test/notes",0,[]],[5,"http://shop.test/api/dataset/{int}",0,[2]],[6,"http://shop.test/x?id={value}",0,[]],[7,"http://shop.test/later",0,[]]]}');
INSERT INTO "meta" VALUES('marker','"gillnetplkf"');
INSERT INTO "meta" VALUES('origins','["http://shop.test"]');
INSERT INTO "meta" VALUES('session','{"cookies":[],"origins":[],"tab_storage":{},"signs":{"start":"","logins":0,"last_code":"","pages":[],"avoided":[],"blamed":[],"structures":[],"witnesses":[],"tokens":{}}}');
INSERT INTO "meta" VALUES('settings','{"urls":["http://shop.test"],"output":"out"}');
CREATE TABLE pages (
    url TEXT NOT NULL,
    kind TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (url, kind)
);
CREATE TABLE replays (
    id INTEGER PRIMARY KEY REFERENCES requests,
    url TEXT NOT NULL,
    headers TEXT NOT NULL,
    body BLOB NOT NULL,
    status INTEGER NOT NULL,
    matches INTEGER NOT NULL,
    time REAL NOT NULL
);
CREATE TABLE requests (
    id INTEGER PRIMARY KEY,
    method TEXT NOT NULL,
    url TEXT NOT NULL,
    headers TEXT NOT NULL,
    body BLOB NOT NULL,
    time REAL NOT NULL,
    count INTEGER NOT NULL,
    cause TEXT NOT NULL,
    page TEXT NOT NULL,
    steps TEXT NOT NULL,
    outcome TEXT NOT NULL,
    risk TEXT NOT NULL,
    reason TEXT NOT NULL,
    status INTEGER NOT NULL,
    content_type TEXT NOT NULL,
    structure TEXT,
    response_headers TEXT NOT NULL,
    asks_password INTEGER NOT NULL
);
INSERT INTO "requests" VALUES(1,'GET','http://shop.test/','[["Host","shop.test"],["sec-ch-ua","\"Chromium\";v=\"161\", \"Not A(Brand\";v=\"99\""],["sec-ch-ua-mobile","?0"],["sec-ch-ua-platform","\"Linux\""],["Upgrade-Insecure-Requests","1"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","text/html,application/xhtml+xml,application/xml;q=0.9,image/jxl,image/avif,image/webp,image/apng,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"],["Sec-Fetch-Site","none"],["Sec-Fetch-Mode","navigate"],["Sec-Fetch-User","?1"],["Sec-Fetch-Dest","document"],["Accept-Encoding","gzip, deflate, br, zstd"]]',X'',1.79907007538271021844e+09,2,'link','','[]','delivered','','a read',200,'text/html','786b0081c0000206','[["Content-Type","text/html; charset=utf-8"],["Content-Length","322"],["Date","Mon, 04 Jan 2027 13:41:15 GMT"],["Server","Python/3.11 aiohttp/3.14.5"]]',0);
INSERT INTO "requests" VALUES(2,'GET','http://shop.test/robots.txt','[["Host","shop.test"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","application/json, text/plain, */*"],["Accept-Encoding","gzip, deflate"],["Accept-Language","en-US,en;q=0.9"]]',X'',1.79907007541790533067e+09,1,'link','','[]','delivered','','a read',200,'text/plain',NULL,'[["Content-Type","text/plain; charset=utf-8"],["Content-Length","2"],["Date","Mon, 04 Jan 2027 13:41:15 GMT"],["Server","Python/3.11 aiohttp/3.14.5"]]',0);
INSERT INTO "requests" VALUES(3,'GET','http://shop.test/sitemap.xml','[["Host","shop.test"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","application/json, text/plain, */*"],["Accept-Encoding","gzip, deflate"],["Accept-Language","en-US,en;q=0.9"]]',X'',1.79907007541819787023e+09,1,'link','','[]','delivered','','a read',200,'text/plain',NULL,'[["Content-Type","text/plain; charset=utf-8"],["Content-Length","2"],["Date","Mon, 04 Jan 2027 13:41:15 GMT"],["Server","Python/3.11 aiohttp/3.14.5"]]',0);
INSERT INTO "requests" VALUES(4,'POST','http://shop.test/notes','[["Host","shop.test"],["Content-Length","17"],["Cache-Control","max-age=0"],["sec-ch-ua","\"Chromium\";v=\"161\", \"Not A(Brand\";v=\"99\""],["sec-ch-ua-mobile","?0"],["sec-ch-ua-platform","\"Linux\""],["Upgrade-Insecure-Requests","1"],["Content-Type","application/x-www-form-urlencoded"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Origin","http://shop.test"],["Accept","text/html,application/xhtml+xml,application/xml;q=0.9,image/jxl,image/avif,image/webp,image/apng,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"],["Sec-Fetch-Site","same-origin"],["Sec-Fetch-Mode","navigate"],["Sec-Fetch-User","?1"],["Sec-Fetch-Dest","document"],["Referer","http://shop.test/"],["Accept-Encoding","gzip, deflate, br, zstd"]]',X'7469746C653D67696C6C6E6574706C6B66',1.79907007563593769076e+09,1,'action','http://shop.test/','["click ''Create''"]','delivered','','a blank form',200,'text/plain',NULL,'[["Content-Type","text/plain; charset=utf-8"],["Content-Length","2"],["Date","Mon, 04 Jan 2027 13:41:15 GMT"],["Server","Python/3.11 aiohttp/3.14.5"]]',0);
INSERT INTO "requests" VALUES(5,'DELETE','http://shop.test/api/dataset/1','[["Host","shop.test"],["sec-ch-ua-platform","\"Linux\""],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["sec-ch-ua","\"Chromium\";v=\"161\", \"Not A(Brand\";v=\"99\""],["sec-ch-ua-mobile","?0"],["Accept","*/*"],["Origin","http://shop.test"],["Sec-Fetch-Site","same-origin"],["Sec-Fetch-Mode","cors"],["Sec-Fetch-Dest","empty"],["Referer","http://shop.test/"],["Accept-Encoding","gzip, deflate, br, zstd"]]',X'',1.79907007568521142004e+09,1,'action','http://shop.test/','["click ''Go''"]','held','edit','the URL says ''set''',0,'',NULL,'[]',0);
INSERT INTO "requests" VALUES(6,'GET','http://shop.test/x?id=7','[["Host","shop.test"],["sec-ch-ua-platform","\"Linux\""],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["sec-ch-ua","\"Chromium\";v=\"161\", \"Not A(Brand\";v=\"99\""],["sec-ch-ua-mobile","?0"],["Accept","*/*"],["Sec-Fetch-Site","same-origin"],["Sec-Fetch-Mode","cors"],["Sec-Fetch-Dest","empty"],["Referer","http://shop.test/"],["Accept-Encoding","gzip, deflate, br, zstd"]]',X'',1.79907007570621871946e+09,1,'action','http://shop.test/','["click ''Delete''"]','held','delete','the control says ''delete''',0,'',NULL,'[]',0);
INSERT INTO "requests" VALUES(7,'GET','http://shop.test/later','[["Host","shop.test"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"],["Accept-Encoding","gzip, deflate"],["Accept-Language","en-US,en;q=0.9"],["Referer","http://shop.test/"]]',X'',1.79907007544122385976e+09,1,'link','http://shop.test/','[]','failed','','Client disconnected.',0,'',NULL,'[]',0);
CREATE TABLE tasks (
    key TEXT PRIMARY KEY,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'queued', 'done', 'failed')),
    task TEXT NOT NULL
);
INSERT INTO "tasks" VALUES('49bb9f52d91068','done','{"lane":"fetch","target":{"url":"http://shop.test/","source":"start"},"cause":{"kind":"link"},"structure":8677029664331399686,"fruitful":true,"reads":[{"url":"http://shop.test/","structure":8677029664331399686}]}');
INSERT INTO "tasks" VALUES('b70f338ab5cbc6','done','{"lane":"fetch","target":{"url":"http://shop.test/robots.txt","source":"well-known","role":"data"},"cause":{"kind":"link"}}');
INSERT INTO "tasks" VALUES('7d0419aa749b5d','done','{"lane":"fetch","target":{"url":"http://shop.test/sitemap.xml","source":"well-known","role":"data"},"cause":{"kind":"link"}}');
INSERT INTO "tasks" VALUES('guess d42842157fe7d9','waiting','{"lane":"fetch","target":{"url":"http://shop.test/x?id=7","source":"javascript","role":"data","control":{"label":"Delete"},"guessed":true},"cause":{"kind":"hint","page":"http://shop.test/","control":{"label":"Delete"}}}');
INSERT INTO "tasks" VALUES('guess 690b1051bb4ab4','waiting','{"lane":"fetch","target":{"url":"http://shop.test/api/dataset/1","source":"javascript","role":"data","method":"DELETE","control":{"label":"Go"},"guessed":true},"cause":{"kind":"hint","page":"http://shop.test/","control":{"label":"Go"}}}');
INSERT INTO "tasks" VALUES('6e681625352a4e','queued','{"lane":"fetch","target":{"url":"http://shop.test/later","source":"a","control":{"label":"Later"}},"cause":{"kind":"link","page":"http://shop.test/","control":{"label":"Later"}},"depth":1}');
INSERT INTO "tasks" VALUES('f60235a653c834','done','{"lane":"tab","target":{"url":"http://shop.test/","source":"start"},"cause":{"kind":"link"},"fetched":true,"structure":8677029664331399686,"fruitful":true,"wrote":true,"reads":[{"url":"http://shop.test/","structure":8677029664331399686}]}');
CREATE TABLE tried (
    key TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO "tried" VALUES('16765cc9b7172f7c',0);
INSERT INTO "tried" VALUES('17443a0493700e7e',1);
INSERT INTO "tried" VALUES('1fd89925f5de789c',0);
INSERT INTO "tried" VALUES('2048a360d325bc3b',0);
INSERT INTO "tried" VALUES('2b590a197c70f5ee',20753966264029288);
INSERT INTO "tried" VALUES('2e1f5f1222b65118',69245273717852212);
INSERT INTO "tried" VALUES('75b35bed0f9e153f',1);
INSERT INTO "tried" VALUES('89773061bae16577',0);
INSERT INTO "tried" VALUES('a0d4781f3b8871d6',0);
INSERT INTO "tried" VALUES('a1fa35b279f411be',1);
INSERT INTO "tried" VALUES('a6e7550102e8086d',3);
INSERT INTO "tried" VALUES('ac68545f2693e5c7',1);
INSERT INTO "tried" VALUES('c42a1409ea39549b',69245273717852212);
INSERT INTO "tried" VALUES('d9281aa456a7042c',69245273717852212);
INSERT INTO "tried" VALUES('ea1b4379ffb1b1d7',1);
INSERT INTO "tried" VALUES('eb94e60c385b64e8',0);
COMMIT;
