//! Mutual TLS under Puppet's CA. Older certificates of that CA name their host only as their common name, which
//! Puppet accepts and the HTTP library's own TLS does not.

use anyhow::{Context, Result, ensure};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, ClientConnection, DigitallySignedStruct, RootCertStore, SignatureScheme, StreamOwned};
use std::io::{Read, Write};
use std::sync::Arc;
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, Either, LazyBuffers, NextTimeout, Transport, TransportAdapter,
};

/// The identifier of the attribute "common name", in DER.
const COMMON_NAME: [u8; 5] = [6, 3, 0x55, 4, 3];

/// The contents of PEM files.
#[derive(Default)]
pub struct Credentials {
    pub cacert: Option<Vec<u8>>,
    /// The client's certificate, and its key.
    pub identity: Option<(Vec<u8>, Vec<u8>)>,
}

impl Credentials {
    pub(crate) fn configuration(&self) -> Result<Arc<ClientConfig>> {
        let cacert = self.cacert.as_ref().context("https needs the CA's certificate: give --puppetdb-cacert")?;
        let mut roots = RootCertStore::empty();
        let trusted = certificates(cacert).and_then(|all| Ok(all.into_iter().try_for_each(|one| roots.add(one))?));
        trusted.context("cannot use the CA's certificate")?;
        #[allow(deprecated, reason = "only for lacking post-quantum algorithms, which need a much larger library")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let verifier = Arc::new(Verifier { roots, algorithms: provider.signature_verification_algorithms });
        let builder = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions()?;
        let builder = builder.dangerous().with_custom_certificate_verifier(verifier);
        let Some((cert, key)) = &self.identity else { return Ok(builder.with_no_client_auth().into()) };
        let chain = certificates(cert).context("cannot use the client's certificate")?;
        let key = PrivateKeyDer::from_pem_slice(key).context("the client's key is not an unencrypted key in PEM")?;
        let key = provider.key_provider.load_private_key(key).context("cannot use the client's key")?;
        let identity = CertifiedKey::new(chain, key);
        let is_foreign = identity.keys_match() == Err(rustls::InconsistentKeys::KeyMismatch.into());
        ensure!(!is_foreign, "the client's key does not belong to its certificate");
        Ok(builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))).into())
    }
}

fn certificates(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>> {
    let certificates = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>()?;
    ensure!(!certificates.is_empty(), "the file holds no certificate in PEM");
    Ok(certificates)
}

#[derive(Debug)]
struct Verifier {
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        intermediates: &[CertificateDer],
        host: &ServerName,
        _stapled: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let parsed = ParsedCertificate::try_from(own)?;
        verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, intermediates, now, self.algorithms.all)?;
        if !sole_name(own).is_some_and(|name| name.eq_ignore_ascii_case(host.to_str().as_bytes())) {
            verify_server_name(&parsed, host)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

/// The common name of a certificate that lists no other names.
fn sole_name(certificate: &CertificateDer) -> Option<Vec<u8>> {
    let parsed = webpki::EndEntityCert::try_from(certificate).ok()?;
    let mut subject = Some(parsed.subject()).filter(|_| parsed.valid_dns_names().next().is_none())?;
    loop {
        let (set, rest) = short_element(subject)?;
        if let Some(value) = short_element(set)?.0.strip_prefix(&COMMON_NAME) {
            return Some(short_element(value)?.0.to_vec());
        }
        subject = rest;
    }
}

/// The content of a DER element of under 128 bytes, and what follows it.
fn short_element(der: &[u8]) -> Option<(&[u8], &[u8])> {
    let [_tag, length @ ..128, rest @ ..] = der else { return None };
    rest.split_at_checked(usize::from(*length))
}

/// Has no configuration when all servers speak plain HTTP.
#[derive(Debug)]
pub(crate) struct TlsConnector(pub Option<Arc<ClientConfig>>);

pub(crate) struct TlsTransport {
    buffers: LazyBuffers,
    stream: Box<StreamOwned<ClientConnection, TransportAdapter>>,
}

impl<Plain: Transport> Connector<Plain> for TlsConnector {
    type Out = Either<Plain, TlsTransport>;

    fn connect(&self, details: &ConnectionDetails, plain: Option<Plain>) -> Result<Option<Self::Out>, ureq::Error> {
        let (config, plain) = match (&self.0, plain) {
            (Some(config), Some(plain)) if details.needs_tls() => (config.clone(), plain),
            (_, plain) => return Ok(plain.map(Either::A)),
        };
        let host = details.uri.host().unwrap_or_default().trim_matches(['[', ']']).to_owned();
        let host = ServerName::try_from(host).map_err(|_| ureq::Error::Tls("the host's name is not valid"))?;
        let connection = ClientConnection::new(config, host).map_err(std::io::Error::other)?;
        // The first write shakes hands.
        let stream = StreamOwned::new(connection, TransportAdapter::new(plain.boxed(), details.current_time.clone()));
        let buffers = LazyBuffers::new(details.config.input_buffer_size(), details.config.output_buffer_size());
        Ok(Some(Either::B(TlsTransport { buffers, stream: stream.into() })))
    }
}

impl std::fmt::Debug for TlsTransport {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("TlsTransport").finish_non_exhaustive()
    }
}

impl Transport for TlsTransport {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.stream.sock.set_timeout(timeout);
        Ok(self.stream.write_all(&self.buffers.output()[..amount])?)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        self.stream.sock.set_timeout(timeout);
        let received = self.stream.read(self.buffers.input_append_buf())?;
        self.buffers.input_appended(received);
        Ok(received > 0)
    }

    fn is_open(&mut self) -> bool {
        self.stream.sock.get_mut().is_open()
    }

    fn is_tls(&self) -> bool {
        true
    }
}
