BEGIN TRANSACTION;
CREATE TABLE bodies (
    id INTEGER PRIMARY KEY REFERENCES requests,
    content BLOB NOT NULL
);
INSERT INTO "bodies" VALUES(1,X'7801758F316B03310C85F7FE0A91C53908119902C17687E6E812E892AD7470EF74D83D9F7DD83A5208F9EFF591045268356890DEFBF4243F27E6182086C6BBA6578B8EB8B1CB7781DF6205C2B56A2B3ED65FD185A5781655B5D07BF2C424F16AD44F702BF92FC98C0E5BC3261317E6E68E4351ADE03C10DBD8EE40ECEB437DACC5A59C788D7FE0BB9806B8AAD518338369D8C5A03044A6ACA50BE3C410CC408A1D7BD2B740FA259179082C71263DE4366013750A5BCA7DF92EF7128D06791FFB624EFA30F75F0BCB3CE61D22F94C274B89D62506A37E9B78D6FD009E196EFD');
INSERT INTO "bodies" VALUES(2,X'7801CBCF0600014B00DB');
INSERT INTO "bodies" VALUES(3,X'7801CBCF0600014B00DB');
INSERT INTO "bodies" VALUES(4,X'78017D93CD6E83301084EF7D8A1517831A0529C70ADC4B734B5529ED0B187B09568C8DB043FFD477AF3109A4916A4E8CF5ED78C40E85E5BDEC1CE5465B07CC1EA18454B31657603A27FD690625851A1D6F52E64C9592DD66AFF8C60E24837BF88B16F9D9EE0ECE4F519D9C331A8CE64AF26399B4A6C775238540EDAFAA99B298D0677F58E4134A9759210790A21C47601AA1B77E3E714AAC33FC4832FADA9877086236FB876775BDF05EC479C73ED05EF820E27CCFDCC20711E7BF8C5EF820E27CA7989EF30411E7B5B9CA13449CAFA55AF20411E71DF6ED9C2788387F307EED97EF19C4CC2FCBBF2DCEB4E906554D56F0DDA26B8C7800F2B4DD6DDFB6E4274BE81E5B3320D891990D8BDCB7E8AA5316157237F6B161FA806532F99ADEA178AC3E4BE24BED1A69D7035327F4AEC5F41FD0B1E99777E117ECBB1EACAEBC3B6F2B2A756E7A306E8DAF3FF1362FA71E8228F28EFE02CF9E3100');
INSERT INTO "bodies" VALUES(6,X'7801CBCF0600014B00DB');
INSERT INTO "bodies" VALUES(9,X'7801CBCF0600014B00DB');
INSERT INTO "bodies" VALUES(10,X'7801CBCF0600014B00DB');
INSERT INTO "bodies" VALUES(11,X'7801CBCF0600014B00DB');
INSERT INTO "bodies" VALUES(12,X'7801CBCF0600014B00DB');
INSERT INTO "bodies" VALUES(13,X'7801CBCF0600014B00DB');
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
INSERT INTO "meta" VALUES('ending','{"reason":"it was interrupted","seconds":6.3037802149992785}');
INSERT INTO "meta" VALUES('grouping','{"state":[13,16.0,2000.0],"groups":[[1,"http://shop.test/",1,[]],[2,"http://shop.test/robots.txt",0,[]],[3,"http://shop.test/sitemap.xml",0,[]],[4,"http://shop.test/desk",2,[]],[5,"http://shop.test/later",0,[]],[6,"http://shop.test/notes",0,[]],[7,"http://shop.test/api/dataset/{int}",0,[2]],[8,"http://shop.test/x?id={value}",0,[]],[9,"http://shop.test/desk/stock",0,[]],[10,"http://shop.test/desk/staff",0,[]],[11,"http://shop.test/desk/taxes",0,[]],[12,"http://shop.test/desk/rates",0,[]],[13,"http://shop.test/desk/zones",0,[]]]}');
INSERT INTO "meta" VALUES('marker','"gillnetvfwe"');
INSERT INTO "meta" VALUES('origins','["http://shop.test"]');
INSERT INTO "meta" VALUES('session','{"cookies":[],"origins":[],"tab_storage":{},"signs":{"start":"","logins":0,"last_code":"","pages":[],"avoided":[],"blamed":[],"structures":[],"witnesses":[],"tokens":{}}}');
INSERT INTO "meta" VALUES('settings','{"urls":["http://shop.test"],"output":"out","max_time":60.0,"tabs":1,"proxy":"http://127.0.0.1:41699"}');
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
INSERT INTO "requests" VALUES(1,'GET','http://shop.test/','[["Host","shop.test"],["Upgrade-Insecure-Requests","1"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","text/html,application/xhtml+xml,application/xml;q=0.9,image/jxl,image/avif,image/webp,image/apng,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"],["Accept-Encoding","gzip, deflate"]]',X'',1.79908141105203557008e+09,2,'link','','[]','delivered','','a read',200,'text/html','786b0081c0000206','[["Content-Type","text/html; charset=utf-8"],["Content-Length","345"],["Date","Mon, 04 Jan 2027 16:50:11 GMT"],["Server","Python/3.11 aiohttp/3.14.5"]]',0);
INSERT INTO "requests" VALUES(2,'GET','http://shop.test/robots.txt','[["Host","shop.test"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","application/json, text/plain, */*"],["Accept-Encoding","gzip, deflate"],["Accept-Language","en-US,en;q=0.9"]]',X'',1.79908141110975027085e+09,1,'link','','[]','delivered','','a read',200,'text/plain',NULL,'[["Content-Type","text/plain; charset=utf-8"],["Content-Length","2"],["Date","Mon, 04 Jan 2027 16:50:11 GMT"],["Server","Python/3.11 aiohttp/3.14.5"]]',0);
INSERT INTO "requests" VALUES(3,'GET','http://shop.test/sitemap.xml','[["Host","shop.test"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","application/json, text/plain, */*"],["Accept-Encoding","gzip, deflate"],["Accept-Language","en-US,en;q=0.9"]]',X'',1.79908141111004519466e+09,1,'link','','[]','delivered','','a read',200,'text/plain',NULL,'[["Content-Type","text/plain; charset=utf-8"],["Content-Length","2"],["Date","Mon, 04 Jan 2027 16:50:11 GMT"],["Server","Python/3.11 aiohttp/3.14.5"]]',0);
INSERT INTO "requests" VALUES(4,'GET','http://shop.test/desk','[["Host","shop.test"],["Upgrade-Insecure-Requests","1"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","text/html,application/xhtml+xml,application/xml;q=0.9,image/jxl,image/avif,image/webp,image/apng,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"],["Referer","http://shop.test/"],["Accept-Encoding","gzip, deflate"]]',X'',1.7990814112093343734e+09,3,'link','http://shop.test/','[]','delivered','','a read',200,'text/html','1700b8000006','[["Content-Type","text/html; charset=utf-8"],["Content-Length","886"],["Date","Mon, 04 Jan 2027 16:50:11 GMT"],["Server","Python/3.11 aiohttp/3.14.5"]]',0);
INSERT INTO "requests" VALUES(5,'GET','http://shop.test/later','[["Host","shop.test"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"],["Accept-Encoding","gzip, deflate"],["Accept-Language","en-US,en;q=0.9"],["Referer","http://shop.test/"]]',X'',1.79908141120971441263e+09,1,'link','http://shop.test/','[]','failed','','Client disconnected.',0,'',NULL,'[]',0);
INSERT INTO "requests" VALUES(6,'POST','http://shop.test/notes','[["Host","shop.test"],["Content-Length","17"],["Cache-Control","max-age=0"],["Upgrade-Insecure-Requests","1"],["Content-Type","application/x-www-form-urlencoded"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Origin","http://shop.test"],["Accept","text/html,application/xhtml+xml,application/xml;q=0.9,image/jxl,image/avif,image/webp,image/apng,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"],["Referer","http://shop.test/"],["Accept-Encoding","gzip, deflate"]]',X'7469746C653D67696C6C6E657476667765',1.79908141235970044135e+09,1,'action','http://shop.test/','["click ''Create''"]','delivered','','a blank form',200,'text/plain',NULL,'[["Content-Type","text/plain; charset=utf-8"],["Content-Length","2"],["Date","Mon, 04 Jan 2027 16:50:12 GMT"],["Server","Python/3.11 aiohttp/3.14.5"]]',0);
INSERT INTO "requests" VALUES(7,'DELETE','http://shop.test/api/dataset/1','[["Host","shop.test"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","*/*"],["Origin","http://shop.test"],["Referer","http://shop.test/"],["Accept-Encoding","gzip, deflate"]]',X'',1.799081412489061594e+09,1,'action','http://shop.test/','["click ''Go''"]','held','edit','the URL says ''set''',0,'',NULL,'[]',0);
INSERT INTO "requests" VALUES(8,'GET','http://shop.test/x?id=7','[["Host","shop.test"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","*/*"],["Referer","http://shop.test/"],["Accept-Encoding","gzip, deflate"]]',X'',1.79908141251068711278e+09,1,'action','http://shop.test/','["click ''Delete''"]','held','delete','the control says ''delete''',0,'',NULL,'[]',0);
INSERT INTO "requests" VALUES(9,'GET','http://shop.test/desk/stock','[["Host","shop.test"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","*/*"],["Referer","http://shop.test/desk"],["Accept-Encoding","gzip, deflate"]]',X'',1.79908141265457391733e+09,1,'action','http://shop.test/desk','["click ''More''","click ''Show stock''"]','delivered','','a read',200,'text/plain',NULL,'[["Content-Type","text/plain; charset=utf-8"],["Content-Length","2"],["Date","Mon, 04 Jan 2027 16:50:13 GMT"],["Server","Python/3.11 aiohttp/3.14.5"]]',0);
INSERT INTO "requests" VALUES(10,'GET','http://shop.test/desk/staff','[["Host","shop.test"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","*/*"],["Referer","http://shop.test/desk"],["Accept-Encoding","gzip, deflate"]]',X'',1.79908141328736352919e+09,1,'action','http://shop.test/desk','["click ''More''","click ''Show staff''"]','delivered','','a read',200,'text/plain',NULL,'[["Content-Type","text/plain; charset=utf-8"],["Content-Length","2"],["Date","Mon, 04 Jan 2027 16:50:13 GMT"],["Server","Python/3.11 aiohttp/3.14.5"]]',0);
INSERT INTO "requests" VALUES(11,'GET','http://shop.test/desk/taxes','[["Host","shop.test"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","*/*"],["Referer","http://shop.test/desk"],["Accept-Encoding","gzip, deflate"]]',X'',1.79908141394296622276e+09,1,'action','http://shop.test/desk','["click ''More''","click ''Show taxes''"]','delivered','','a read',200,'text/plain',NULL,'[["Content-Type","text/plain; charset=utf-8"],["Content-Length","2"],["Date","Mon, 04 Jan 2027 16:50:14 GMT"],["Server","Python/3.11 aiohttp/3.14.5"]]',0);
INSERT INTO "requests" VALUES(12,'GET','http://shop.test/desk/rates','[["Host","shop.test"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","*/*"],["Referer","http://shop.test/desk"],["Accept-Encoding","gzip, deflate"]]',X'',1.79908141458947706215e+09,1,'action','http://shop.test/desk','["click ''More''","click ''Show rates''"]','delivered','','a read',200,'text/plain',NULL,'[["Content-Type","text/plain; charset=utf-8"],["Content-Length","2"],["Date","Mon, 04 Jan 2027 16:50:15 GMT"],["Server","Python/3.11 aiohttp/3.14.5"]]',0);
INSERT INTO "requests" VALUES(13,'GET','http://shop.test/desk/zones','[["Host","shop.test"],["User-Agent","Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/161.0.0.0 Safari/537.36"],["Accept","*/*"],["Referer","http://shop.test/desk"],["Accept-Encoding","gzip, deflate"]]',X'',1.79908141523920631415e+09,1,'action','http://shop.test/desk','["click ''More''","click ''Show zones''"]','delivered','','a read',200,'text/plain',NULL,'[["Content-Type","text/plain; charset=utf-8"],["Content-Length","2"],["Date","Mon, 04 Jan 2027 16:50:15 GMT"],["Server","Python/3.11 aiohttp/3.14.5"]]',0);
CREATE TABLE tasks (
    key TEXT PRIMARY KEY,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'queued', 'done', 'failed')),
    task TEXT NOT NULL
);
INSERT INTO "tasks" VALUES('ef0d5b72a7c39b','done','{"lane":"fetch","target":{"url":"http://shop.test/","source":"start"},"cause":{"kind":"link"},"structure":8677029664331399686,"fruitful":true,"reads":[{"url":"http://shop.test/","structure":8677029664331399686}]}');
INSERT INTO "tasks" VALUES('9fb9be175e5e5e','done','{"lane":"fetch","target":{"url":"http://shop.test/robots.txt","source":"well-known","role":"data"},"cause":{"kind":"link"}}');
INSERT INTO "tasks" VALUES('171e7e36779e00','done','{"lane":"fetch","target":{"url":"http://shop.test/sitemap.xml","source":"well-known","role":"data"},"cause":{"kind":"link"}}');
INSERT INTO "tasks" VALUES('guess fcada4cd66e952','waiting','{"lane":"fetch","target":{"url":"http://shop.test/x?id=7","source":"javascript","role":"data","control":{"label":"Delete"},"guessed":true},"cause":{"kind":"hint","page":"http://shop.test/","control":{"label":"Delete"}}}');
INSERT INTO "tasks" VALUES('guess 783fa4098b6dbf','waiting','{"lane":"fetch","target":{"url":"http://shop.test/api/dataset/1","source":"javascript","role":"data","method":"DELETE","control":{"label":"Go"},"guessed":true},"cause":{"kind":"hint","page":"http://shop.test/","control":{"label":"Go"}}}');
INSERT INTO "tasks" VALUES('bd8f80ff5d0832','done','{"lane":"fetch","target":{"url":"http://shop.test/desk","source":"a","control":{"label":"Desk"}},"cause":{"kind":"link","page":"http://shop.test/","control":{"label":"Desk"}},"depth":1,"structure":25291854446598,"reads":[{"url":"http://shop.test/desk","structure":25291854446598}]}');
INSERT INTO "tasks" VALUES('db319165b57766','queued','{"lane":"fetch","target":{"url":"http://shop.test/later","source":"a","control":{"label":"Later"}},"cause":{"kind":"link","page":"http://shop.test/","control":{"label":"Later"}},"depth":1}');
INSERT INTO "tasks" VALUES('8d2eb9c6eb3357','done','{"lane":"tab","target":{"url":"http://shop.test/","source":"start"},"cause":{"kind":"link"},"fetched":true,"structure":8677029664331399686,"fruitful":true,"wrote":true,"reads":[{"url":"http://shop.test/","structure":8677029664331399686}]}');
INSERT INTO "tasks" VALUES('guess 48cd3539dc5b39','waiting','{"lane":"fetch","target":{"url":"http://shop.test/sorted?by=1","source":"javascript","control":{"label":"name date"},"guessed":true},"cause":{"kind":"hint","page":"http://shop.test/desk","control":{"label":"name date"}},"depth":2}');
INSERT INTO "tasks" VALUES('aac28a505dc109','done','{"lane":"tab","target":{"url":"http://shop.test/desk","source":"a","control":{"label":"Desk"}},"cause":{"kind":"link","page":"http://shop.test/","control":{"label":"Desk"}},"depth":1,"fetched":true,"structure":25291854446598,"fruitful":true,"reads":[{"url":"http://shop.test/desk","structure":25291854446598}]}');
INSERT INTO "tasks" VALUES('0e3163ae165a4c','queued','{"lane":"tab","target":{"url":"http://shop.test/desk","source":"a","control":{"label":"Desk"}},"cause":{"kind":"link","page":"http://shop.test/","control":{"label":"Desk"}},"depth":1,"items":[{"group":{"key":"19blw3i1l8fqb7","kin":"16d6u8v3e9iuv","gesture":"click","count":1,"patience":2,"hidden":false,"faint":false,"chrome":false,"plain":false,"record":false,"again":false,"submits":false,"words":{"label":"More"}},"state":{"url":"http://shop.test/desk","steps":[{"key":"19blw3i1l8fqb7","index":0,"gesture":"click","words":{"label":"More"}}]},"url":"http://shop.test/desk","index":1},{"group":{"key":"vwbz4x7pfjvt","kin":"hx7lxg4hgphh","gesture":"select","count":2,"patience":2,"hidden":false,"faint":false,"chrome":false,"plain":false,"record":false,"again":false,"submits":false,"words":{}},"state":{"url":"http://shop.test/desk"},"url":"http://shop.test/desk"},{"group":{"key":"vnlvuv1z0o1zw","kin":"2hgbpw108c2b1","gesture":"dblclick","count":1,"patience":2,"hidden":false,"faint":false,"chrome":false,"plain":true,"record":false,"again":false,"submits":false,"words":{"label":"Our motto"}},"state":{"url":"http://shop.test/desk"},"url":"http://shop.test/desk"},{"group":{"key":"dkfpx54xyrie","kin":"1ua7lv3163gw6d","gesture":"click","count":1,"patience":2,"hidden":false,"faint":false,"chrome":false,"plain":false,"record":false,"again":false,"submits":false,"words":{"label":"Show plans"}},"state":{"url":"http://shop.test/desk","steps":[{"key":"19blw3i1l8fqb7","index":0,"gesture":"click","words":{"label":"More"}}]},"url":"http://shop.test/desk","opener":"19blw3i1l8fqb7"},{"group":{"key":"ec5a6e1cy1e7i","kin":"1s8b6nej6619a","gesture":"click","count":1,"patience":2,"hidden":false,"faint":false,"chrome":false,"plain":false,"record":false,"again":false,"submits":false,"words":{"label":"Show notes"}},"state":{"url":"http://shop.test/desk","steps":[{"key":"19blw3i1l8fqb7","index":0,"gesture":"click","words":{"label":"More"}}]},"url":"http://shop.test/desk","opener":"19blw3i1l8fqb7"},{"group":{"key":"1asc1m2zocx3n","kin":"tu2dbajggozp","gesture":"click","count":1,"patience":2,"hidden":false,"faint":false,"chrome":false,"plain":false,"record":false,"again":false,"submits":false,"words":{"label":"Show files"}},"state":{"url":"http://shop.test/desk","steps":[{"key":"19blw3i1l8fqb7","index":0,"gesture":"click","words":{"label":"More"}}]},"url":"http://shop.test/desk","opener":"19blw3i1l8fqb7"},{"group":{"key":"qbsopu1vc0je","kin":"13lb7by15t06nr","gesture":"click","count":1,"patience":2,"hidden":false,"faint":false,"chrome":false,"plain":false,"record":false,"again":false,"submits":false,"words":{"label":"Show terms"}},"state":{"url":"http://shop.test/desk","steps":[{"key":"19blw3i1l8fqb7","index":0,"gesture":"click","words":{"label":"More"}}]},"url":"http://shop.test/desk","opener":"19blw3i1l8fqb7"},{"group":{"key":"1ynjlad1otefce","kin":"e6gpzjxxgiz5","gesture":"click","count":1,"patience":2,"hidden":false,"faint":false,"chrome":false,"plain":false,"record":false,"again":false,"submits":false,"words":{"label":"Show goals"}},"state":{"url":"http://shop.test/desk","steps":[{"key":"19blw3i1l8fqb7","index":0,"gesture":"click","words":{"label":"More"}}]},"url":"http://shop.test/desk","opener":"19blw3i1l8fqb7"},{"group":{"key":"1v3fu9h1ivmg5t","kin":"th4rsp174ibad","gesture":"click","count":1,"patience":2,"hidden":false,"faint":false,"chrome":false,"plain":false,"record":false,"again":false,"submits":false,"words":{"label":"Remove shelf"}},"state":{"url":"http://shop.test/desk","steps":[{"key":"19blw3i1l8fqb7","index":0,"gesture":"click","words":{"label":"More"}}]},"url":"http://shop.test/desk","opener":"19blw3i1l8fqb7"}],"round":1,"after":"aac28a505dc109 0","fetched":true,"structure":25291854446598}');
INSERT INTO "tasks" VALUES('6d5fc94c4b04a5','queued','{"lane":"tab","target":{"url":"http://shop.test/desk","source":"a","control":{"label":"Desk"}},"cause":{"kind":"link","page":"http://shop.test/","control":{"label":"Desk"}},"depth":1,"items":[{"group":{"key":"dkfpx54xyrie","kin":"1ua7lv3163gw6d","gesture":"click","count":1,"patience":2,"hidden":true,"faint":false,"chrome":false,"plain":false,"record":false,"again":false,"submits":false,"words":{"label":"Show plans"}},"state":{"url":"http://shop.test/desk"},"url":"http://shop.test/desk"},{"group":{"key":"ec5a6e1cy1e7i","kin":"1s8b6nej6619a","gesture":"click","count":1,"patience":2,"hidden":true,"faint":false,"chrome":false,"plain":false,"record":false,"again":false,"submits":false,"words":{"label":"Show notes"}},"state":{"url":"http://shop.test/desk"},"url":"http://shop.test/desk"},{"group":{"key":"1asc1m2zocx3n","kin":"tu2dbajggozp","gesture":"click","count":1,"patience":2,"hidden":true,"faint":false,"chrome":false,"plain":false,"record":false,"again":false,"submits":false,"words":{"label":"Show files"}},"state":{"url":"http://shop.test/desk"},"url":"http://shop.test/desk"},{"group":{"key":"qbsopu1vc0je","kin":"13lb7by15t06nr","gesture":"click","count":1,"patience":2,"hidden":true,"faint":false,"chrome":false,"plain":false,"record":false,"again":false,"submits":false,"words":{"label":"Show terms"}},"state":{"url":"http://shop.test/desk"},"url":"http://shop.test/desk"},{"group":{"key":"1ynjlad1otefce","kin":"e6gpzjxxgiz5","gesture":"click","count":1,"patience":2,"hidden":true,"faint":false,"chrome":false,"plain":false,"record":false,"again":false,"submits":false,"words":{"label":"Show goals"}},"state":{"url":"http://shop.test/desk"},"url":"http://shop.test/desk"},{"group":{"key":"1v3fu9h1ivmg5t","kin":"th4rsp174ibad","gesture":"click","count":1,"patience":2,"hidden":true,"faint":false,"chrome":false,"plain":false,"record":false,"again":false,"submits":false,"words":{"label":"Remove shelf"}},"state":{"url":"http://shop.test/desk"},"url":"http://shop.test/desk"}],"round":1,"after":"aac28a505dc109 1","fetched":true,"structure":25291854446598}');
CREATE TABLE tried (
    key TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO "tried" VALUES('01007dbb00c30155',3);
INSERT INTO "tried" VALUES('0d50f340eb00473c',1);
INSERT INTO "tried" VALUES('15f2afbe182c7cd5',0);
INSERT INTO "tried" VALUES('16765cc9b7172f7c',0);
INSERT INTO "tried" VALUES('17443a0493700e7e',1);
INSERT INTO "tried" VALUES('193b729e56ea4afe',0);
INSERT INTO "tried" VALUES('2048a360d325bc3b',0);
INSERT INTO "tried" VALUES('2d1133bd2f0bd723',0);
INSERT INTO "tried" VALUES('342ae1739adecdc4',0);
INSERT INTO "tried" VALUES('47cfeb42532c4aa4',48064645350408457);
INSERT INTO "tried" VALUES('550d6c9a34fa38e2',3994953866173004);
INSERT INTO "tried" VALUES('5ae14897acf6066c',1);
INSERT INTO "tried" VALUES('68397d7383de8ab8',1);
INSERT INTO "tried" VALUES('6dc7e6bb61771409',48064645350408457);
INSERT INTO "tried" VALUES('73b013967d7d1ad0',0);
INSERT INTO "tried" VALUES('74b414ce1bc40c6f',48064645350408457);
INSERT INTO "tried" VALUES('75b35bed0f9e153f',1);
INSERT INTO "tried" VALUES('76da113a63cdf6f8',0);
INSERT INTO "tried" VALUES('89773061bae16577',0);
INSERT INTO "tried" VALUES('8a3b9ba8afe66af1',39739347157332823);
INSERT INTO "tried" VALUES('8f90f34100326bef',0);
INSERT INTO "tried" VALUES('97532d676e36887d',39739347157332823);
INSERT INTO "tried" VALUES('998dabdb60f402da',1);
INSERT INTO "tried" VALUES('a1fa35b279f411be',1);
INSERT INTO "tried" VALUES('a22258ad0509e936',48064645350408457);
INSERT INTO "tried" VALUES('a3315d5cad75eef2',48064645350408457);
INSERT INTO "tried" VALUES('af10fa497edef00e',1);
INSERT INTO "tried" VALUES('b08f6ae5e1acd76d',0);
INSERT INTO "tried" VALUES('b764cce0183a586b',1);
INSERT INTO "tried" VALUES('bdcb75ceef2198a8',48064645350408457);
INSERT INTO "tried" VALUES('be518d773ef5a5dc',6);
INSERT INTO "tried" VALUES('bf48a9938aa1cc52',0);
INSERT INTO "tried" VALUES('cc9b391e0091279e',0);
INSERT INTO "tried" VALUES('cf8cf2f05900fa7d',1);
INSERT INTO "tried" VALUES('d063558b63e89d0d',1);
INSERT INTO "tried" VALUES('d072a2262d07aefa',0);
INSERT INTO "tried" VALUES('d4d50de4481534d8',0);
INSERT INTO "tried" VALUES('dbf3cd6386f68b23',0);
INSERT INTO "tried" VALUES('de45def9176b5a00',0);
INSERT INTO "tried" VALUES('eb918c0b46b49057',39739347157332823);
INSERT INTO "tried" VALUES('edeac080320065c9',67287205850629019);
INSERT INTO "tried" VALUES('ee34d574932696e5',0);
COMMIT;
