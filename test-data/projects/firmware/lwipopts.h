// lwIP without an operating system: IPv4 with ARP, ICMP, UDP and TCP.
#define NO_SYS 1
#define SYS_LIGHTWEIGHT_PROT 0
#define LWIP_NETCONN 0
#define LWIP_SOCKET 0

#define MEM_ALIGNMENT 4
#define MEM_SIZE 8192
#define PBUF_POOL_SIZE 16
#define TCP_SND_BUF (4 * TCP_MSS)
// With this much padding, an IP header is aligned. Cortex-M0 faults on a load that is not.
#define ETH_PAD_SIZE 2
