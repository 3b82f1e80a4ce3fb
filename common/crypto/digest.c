#include "common/crypto/digest.h"

/* The direct SHA-256 calls skip OpenSSL's provider set-up, which costs a repeat fetch a quarter of its time.
 */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

_Static_assert(sizeof(SHA256_CTX) <= sizeof(Hasher), "a Hasher must hold OpenSSL's state");

Hasher hasher_start(void) {
    Hasher hasher;
    SHA256_Init((SHA256_CTX *)&hasher);
    return hasher;
}

void hasher_add(Hasher *hasher, Bytes bytes) {
    SHA256_Update((SHA256_CTX *)hasher, bytes.data, bytes.size);
}

Digest hasher_finish(Hasher *hasher) {
    Digest digest;
    SHA256_Final(digest.bytes, (SHA256_CTX *)hasher);
    return digest;
}

Digest digest_of(Bytes bytes) {
    Hasher hasher = hasher_start();
    hasher_add(&hasher, bytes);
    return hasher_finish(&hasher);
}

Hex digest_hex(Digest digest) {
    Hex hex = {""};
    for (size_t i = 0; i < DIGEST_HEX_LENGTH; i++)
        hex.text[i] = "0123456789abcdef"[digest.bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    return hex;
}

Hex hex_digest_of(Bytes bytes) {
    return digest_hex(digest_of(bytes));
}

Digest digest_hmac(Bytes key, Bytes message) {
    Digest digest;
    HMAC(EVP_sha256(), key.data, (int)key.size, message.data, message.size, digest.bytes, NULL);
    return digest;
}

bool digest_equal(Digest a, Digest b) {
    return !CRYPTO_memcmp(a.bytes, b.bytes, DIGEST_SIZE);
}

void base64_encode(Bytes bytes, Buffer *out) {
    AUTO_FREE unsigned char *text = allocate(bytes.size / 3 * 4 + 5);
    buffer_append(out, text, (size_t)EVP_EncodeBlock(text, bytes.data, (int)bytes.size));
}

bool base64_decode(const char *text, Buffer *out) {
    size_t length = strlen(text);
    if (!length || length % 4 || length > 65536)
        return false;
    AUTO_FREE unsigned char *bytes = allocate(length);
    int size = EVP_DecodeBlock(bytes, (const unsigned char *)text, (int)length);
    size -= (text[length - 1] == '=') + (text[length - 2] == '=');
    if (size < 0)
        return false;
    /* Only the one canonical spelling counts, so that no flipped bit decodes to the same bytes. */
    AUTO_BUFFER again = {0};
    base64_encode((Bytes){bytes, (size_t)size}, &again);
    if (strcmp(buffer_text(&again), text) != 0)
        return false;
    buffer_append(out, bytes, (size_t)size);
    return true;
}
