//! Certificates, and how a client decides to trust one.

use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, ServerConfig, SignatureScheme};

/// Names this protocol in QUIC's handshake.
pub(super) const ALPN: &[u8] = b"dacapo-relay";
const TLS_13: &str = "ring supports TLS 1.3";

/// A relay's certificate, with its chain and its private key.
#[derive(Clone)]
pub struct Certificate(Arc<CertifiedKey>);

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds much faster than aws-lc")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(crypto::ring::default_provider())
}

fn invalid(path: &Path, problem: impl fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("{}: {problem}", path.display()))
}

/// Reads a PEM file, without the byte order mark that some editors add.
fn read_pem(path: &Path) -> io::Result<Vec<u8>> {
    const MOST: u64 = 1 << 20;
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| io::Read::read_to_end(&mut io::Read::take(file, MOST), &mut bytes));
    match read.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))? as u64 {
        MOST => Err(invalid(path, "it has 1 MiB or more, so it is not a certificate or a key")),
        _ => Ok(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes).to_vec()),
    }
}

pub(super) fn read_certificates(path: &Path) -> io::Result<Vec<CertificateDer<'static>>> {
    match CertificateDer::pem_slice_iter(&read_pem(path)?).collect::<Result<Vec<_>, _>>() {
        Ok(none) if none.is_empty() => Err(invalid(path, "it holds no certificate in PEM form")),
        read => read.map_err(|error| invalid(path, format_args!("its PEM is damaged: {error}"))),
    }
}

impl Certificate {
    /// Reads two PEM files, such as the `fullchain.pem` and `privkey.pem` that certbot writes.
    ///
    /// # Errors
    /// If a file cannot be read, or the key is not the certificate's. The error names the file.
    pub fn open(chain: impl AsRef<Path>, key: impl AsRef<Path>) -> io::Result<Self> {
        let (chain, key) = (chain.as_ref(), key.as_ref());
        let certificates = read_certificates(chain)?;
        let private = PrivateKeyDer::from_pem_slice(&read_pem(key)?);
        let private = private.map_err(|_| invalid(key, "it holds no unencrypted private key in PEM form"))?;
        let unfit = |error| invalid(key, format_args!("it is not a usable key for {}: {error}", chain.display()));
        Ok(Self(Arc::new(CertifiedKey::from_der(certificates, private, &provider()).map_err(unfit)?)))
    }

    pub(super) fn self_signed() -> io::Result<Self> {
        let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).map_err(io::Error::other)?;
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        let certified = CertifiedKey::from_der(vec![made.cert.into()], key.into(), &provider());
        Ok(Self(Arc::new(certified.map_err(io::Error::other)?)))
    }

    pub(super) fn pin(&self) -> String {
        pin_of(&self.0.cert[0])
    }

    pub(super) fn server(&self) -> ServerConfig {
        let builder =
            ServerConfig::builder_with_provider(provider()).with_protocol_versions(&[&rustls::version::TLS13]);
        builder
            .expect(TLS_13)
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(SingleCertAndKey::from(self.0.clone())))
    }
}

impl fmt::Debug for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Certificate").field(&self.pin()).finish()
    }
}

/// The SHA-256 of a certificate, in hexadecimal.
fn pin_of(certificate: &[u8]) -> String {
    ring::digest::digest(&ring::digest::SHA256, certificate).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Which certificates a client accepts.
#[derive(Clone, Debug)]
pub(super) enum Trust {
    /// Those that these signed for the relay's name, or with `None` a public authority.
    Authorities(Option<RootCertStore>),
    Pinned(String),
    Any,
}

impl Trust {
    pub fn client(self) -> ClientConfig {
        let builder =
            ClientConfig::builder_with_provider(provider()).with_protocol_versions(&[&rustls::version::TLS13]);
        let builder = builder.expect(TLS_13);
        let builder = match self {
            Self::Authorities(roots) => builder.with_root_certificates(
                roots.unwrap_or_else(|| webpki_roots::TLS_SERVER_ROOTS.iter().cloned().collect()),
            ),
            Self::Pinned(pin) => {
                builder.dangerous().with_custom_certificate_verifier(Arc::new(Pin(Some(pin), provider())))
            }
            Self::Any => builder.dangerous().with_custom_certificate_verifier(Arc::new(Pin(None, provider()))),
        };
        let mut config = builder.with_no_client_auth();
        config.alpn_protocols = vec![ALPN.to_vec()];
        config
    }
}

/// Accepts the certificate with this hash, or any. Either way the relay must prove that it has the key.
#[derive(Debug)]
struct Pin(Option<String>, Arc<CryptoProvider>);

impl ServerCertVerifier for Pin {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match self.0.as_ref().is_none_or(|pin| *pin == pin_of(certificate)) {
            true => Ok(ServerCertVerified::assertion()),
            false => Err(rustls::Error::General("the relay's certificate is not the pinned one".to_owned())),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.1.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.1.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.1.signature_verification_algorithms.supported_schemes()
    }
}
