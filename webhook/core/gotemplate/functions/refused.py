"""The Sprig functions that are not offered, each with its reason."""

_REASONS = {
    "its result is random, so every deploy would change the object": (
        "randAlpha randAlphaNum randAscii randBytes randInt randNumeric shuffle uuidv4 bcrypt htpasswd encryptAES"
    ),
    "dates depend on the clock or the time zone, so the result would vary": (
        "ago date dateInZone date_in_zone dateModify date_modify mustDateModify must_date_modify durationRound "
        "htmlDate htmlDateInZone now toDate mustToDate unixEpoch"
    ),
    "it reads the environment": "env expandenv",
    "it uses the network": "getHostByName",
    "it makes keys or certificates, which is random and too slow for admission": (
        "genCA genCAWithKey genPrivateKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey"
    ),
    "key material does not belong in a template": "buildCustomCert decryptAES",
    "it is slow by design, too slow for admission": "derivePassword",
}

REFUSED = {name: reason for reason, names in _REASONS.items() for name in names.split()}
