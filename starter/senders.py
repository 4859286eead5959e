"""How the programs that send today's mail put it together: their fields, boundaries and links.

In a pattern, `{domain}` is the sender's, and `{x12}`, `{d8}` and `{w20}` are so many random
hexadecimal digits, decimal digits, and letters or digits.
"""

from typing import NamedTuple


class Program(NamedTuple):
    message_id: str
    boundary: str
    link: str = "https://www.{domain}/{page}"
    image: str = "https://www.{domain}/images/{picture}"
    fields: tuple[str, ...] = ()
    unsubscribe: str = "<https://{domain}/unsubscribe?token={w32}>"


BULK = (
    Program(
        "{w22}@geopod-ismtpd-{d2}",
        "{x60}",
        "https://u{d7}.ct.sendgrid.net/ls/click?upn=u001.{w40}-2F{w30}-2B{w24}-3D-3D",
        "http://cdn.mcauto-images-production.sendgrid.net/{x16}/{uuid}/600x200.png",
    ),
    Program(
        "{w22}@geopod-ismtpd-canary-{d1}",
        "{x60}",
        "https://links.{domain}/ls/click?upn=u001.{w40}-2F{w30}-2B{w24}-3D",
        "https://d{w13}.cloudfront.net/assets/{picture}",
    ),
    Program(
        "0100{x12}-{uuid}-000000@email.amazonses.com",
        "----=_Part_{d6}_{d9}.{d13}",
        "https://{w8}.r.us-east-1.awstrack.me/L0/https:%2F%2F{domain}%2F{page}/1/{x16}-{uuid}",
        "https://s3.amazonaws.com/{brand}-assets/email/{picture}",
        ("Feedback-ID: 1.us-east-1.{w40}=:AmazonSES",),
    ),
    Program(
        "0102{x12}-{uuid}-000000@eu-west-1.amazonses.com",
        "--==_mimepart_{x13}_{x16}",
        "https://app.{domain}/{page}?token={w32}",
    ),
    Program(
        "{x25}.{x10}.{d14}.{x10}.{x8}@mail{d2}.atl{d2}.mcsv.net",
        "_----------=_MCPart_{d9}",
        "https://{brand}.us{d1}.list-manage.com/track/click?u={x25}&id={x10}&e={x10}",
        "https://mcusercontent.com/{x25}/images/{uuid}.jpg",
        ("X-Mailer: Mailchimp Mailer - **CID{x20}**", "List-ID: {x25}mc list <{x25}.mcsv.net>"),
        "<https://{brand}.us{d1}.list-manage.com/unsubscribe?u={x25}&id={x10}&t=h&e={x10}>, "
        "<mailto:unsubscribe-mc.us{d1}_{x25}@unsubscribe.mailchimpapp.net?subject=unsubscribe>",
    ),
    Program(
        "{uuid}@ind1s01mta{d3}.xt.local",
        "{w12}=_?:",
        "https://click.e.{domain}/?qs={x64}",
        "https://image.e.{domain}/lib/{x20}/m/1/{uuid}.png",
        ("List-ID: <{d9}.xt.local>",),
        "<https://click.e.{domain}/subscription_center.aspx?jwt={w60}>, "
        "<mailto:leave-{x20}-{x16}@leave.e.{domain}>",
    ),
    Program(
        "{x2}.{x2}.{d5}.{x8}@i-{x17}.mta1vrest.sd.prd.sparkpost",
        "_----{w22}===_{x2}/{x2}-{d5}-{x8}",
        "https://clicks.{domain}/f/a/{w22}~~/{w8}~/{w60}",
        "https://braze-images.com/appboy/communication/assets/image_assets/images/{x24}/original.png",
        unsubscribe="<mailto:unsubscribe@unsub.spmta.com?subject=unsubscribe:{w40}>",
    ),
    Program(
        "{d14}.{x16}@mg.{domain}",
        "{x32}",
        "https://email.mg.{domain}/c/eJ{w70}",
        "https://cdn.{domain}/static/{picture}",
        ("Sender: hello@mg.{domain}",),
    ),
    Program(
        "{w26}@klaviyomail.com",
        "{x60}",
        "https://ctrk.klclick.com/l/{w26}_{d1}",
        "https://d3k81ch9hvuctc.cloudfront.net/company/{w6}/images/{uuid}.jpeg",
        unsubscribe="<https://manage.kmail-lists.com/subscriptions/unsubscribe?a={w6}&c={w26}>",
    ),
    Program(
        "{uuid}@smtp-relay.sendinblue.com",
        "-------?=_{d5}-{d13}",
        "https://r.news.{domain}/mk/cl/f/sh/{w28}/{w12}",
        "https://img.mailinblue.com/{d7}/images/content_library/original/{x24}.png",
        ("X-Mailer: Sendinblue", "Precedence: bulk"),
    ),
    Program(
        "{x8}.{w40}@mailjet.com",
        "=-{w20}",
        "https://{w4}.mjt.lu/lnk/{w40}/{d1}/{w22}/{w50}",
        "https://{w4}.mjt.lu/img2/{w4}/{uuid}/content",
        ("Precedence: bulk",),
    ),
    Program(
        "{d13}.{uuid}@bf{d2}x.hubspotemail.net",
        "----=_Part_{d6}_{d9}.{d13}",
        "https://{w7}.na1.hubspotlinks.com/Ctc/{w2}+113/{w7}/{w80}",
        "https://hs-{d7}.f.hubspotemail.net/hub/{d7}/hubfs/{picture}?width=1120&upscale=true",
        ("Precedence: bulk",),
    ),
    Program(
        "{uuid}@mtasv.net",
        "mk3-{x32}",
        "https://{domain}/{page}?utm_source=newsletter&utm_medium=email&utm_campaign={w8}",
        "https://cdn.shopify.com/s/files/1/{d4}/{d4}/files/{picture}?v={d10}",
    ),
    Program("{d9}.{d5}.{d13}.JavaMail.app@prod-{w6}", "----=_Part_{d5}_{d9}.{d13}"),
    Program("{d18}.{d4}.{d19}@{x12}", "==============={d19}==", "https://{domain}/{page}/{w20}"),
    Program(
        "{w41}@www.{domain}",
        "b1_{w41}",
        image="https://www.{domain}/wp-content/uploads/{picture}",
        fields=("X-Mailer: PHPMailer 6.{d1}.1 (https://github.com/PHPMailer/PHPMailer)",),
    ),
    Program("{uuid}@{domain}", "--boundary_{d4}_{uuid}", fields=("X-Priority: 3",)),
)

PERSONAL = (
    Program("CA{w48}@mail.gmail.com", "000000000000{x16}"),
    Program(
        "{w7}MB{d4}{x28}@{w7}MB{d4}.eurprd{d2}.prod.outlook.com",
        "_000_{w40}_",
        fields=("Content-Language: en-US",),
    ),
    Program("{uuid}@{domain}", "Apple-Mail-{uuid}", fields=("X-Mailer: iPhone Mail (22{w4})",)),
    Program("{uuid}@{domain}", "------------{w24}", fields=("User-Agent: Mozilla Thunderbird",)),
    Program(
        "{d9}.{d7}.{d13}@mail.yahoo.com",
        "----=_Part_{d7}_{d9}.{d13}",
        fields=("X-Mailer: WebService/1.1.{d5} YMailNorrin",),
    ),
)

SCAM_ENDINGS = (
    *["com"] * 24,
    *("net", "org", "de", "fr", "co.uk", "com.br", "it", "jp", "nl", "es", "pl", "in", "ru", "cn"),
    *("top", "xyz", "shop", "online", "site", "click", "icu", "live", "club", "info", "biz"),
    *("store", "space", "fun", "buzz", "cfd", "sbs", "bond", "cyou", "rest", "life", "cc", "pw"),
)
"""Domains that were broken into have the usual endings, and those bought to be thrown away have
the cheap ones."""

OPEN_HOSTS = (
    *("bit.ly", "tinyurl.com", "t.co", "cutt.ly", "is.gd", "rb.gy", "storage.googleapis.com"),
    *("app.web.app", "app.firebaseapp.com", "app.pages.dev", "app.workers.dev", "ipfs.io"),
    *("pub.r2.dev", "app.blob.core.windows.net", "app.blogspot.com", "app.run.app"),
)
"""Where anyone can put a page or a redirection."""

FAILURES = {
    "spam": {"spf=fail": 0.1, "spf=softfail": 0.1, "dkim=fail": 0.15, "dmarc=fail": 0.15},
    "ham": {"spf=fail": 0.01, "spf=softfail": 0.02, "dkim=fail": 0.08, "dmarc=fail": 0.01},
}
"""A guess at how often mail fails each check. Good mail does when it is forwarded."""
