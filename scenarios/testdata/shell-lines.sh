H=kv-12; echo ${H##*-} ${H%-*} ${U:-${V:-x}} ${#H} ${H^^} ${H/kv/etcd} ${H:1:3} $(( ${H##*-} * 2 % 7 << 1 ))
set -- a 'b c'; for x in "$@"; do echo "<$x>"; done; shift 1; echo $# "$*" ${@:1:2}
list=(one 'two words'); list+=(three); list[5]=x; unset 'list[1]'; echo ${#list[@]} "${list[1]}" "${list[@]: -1}" ${!list[@]}
declare -A ip=([n1]=10.0.0.1); ip[n2]=x; declare -i n=1+2; readonly r=1; export -n r; declare -p n; echo ${ip[n2]} ${!ip[@]}
f() { local x=$1; [ "$x" -gt 1 ] || return 3; }; f 2; unset -f f; type -t f; command -v cat
case kv-1 in kv-[0-9]) echo one ;;& kv-*) echo many ;& *) : ;; esac
[[ kv-12 =~ ^(.*)-([0-9]+)$ && -e /f || a < b ]] && echo "${BASH_REMATCH[2]}"
for (( i = 0; i < 3; i++ )); do for j in 1 2; do continue 2; done; break 1; done; let i+=2
IFS=, read -r -n 3 -d , a b <<<'1,2,3'; read -a list -u 0 </f; mapfile -t -d x lines </f
set -- -a -b x; while getopts ab: o; do echo $o $OPTARG $OPTIND; done
( set -eu -o pipefail; trap 'echo bye' EXIT ERR 15; shopt -s nullglob; umask 027; ulimit -n; exit 4 )
exec 3>/out 4</f; echo x >&3; cat <&4 2>&1 >>/out &>/dev/null; exec 3>&-; diff <(cat /f) /f
sleep 0.1 & jobs -p; kill -s 15 $!; wait -n; wait $!; kill -0 1
echo -ne 'a\tb\x41\0101\c' n{1..3} {a,b}.pem {05..1..2}; echo ~ /* $'\u00e9'
printf -v s '%x %05d %-3s|%*d %.2s %q %b %c %5.1f' 255 42 a 3 1 abc 'a b' '\n' xy 1.25; echo $s
mkdir -p -m 750 /d/e; pushd /d; cd -P e; popd; pwd -L; eval 'Y=1'; source /dev/null
test ! \( -f /f -a 1 -le 2 \) -o -z ''; [ /f -nt /d ]; expr 7 / 2 + 1 \* 3 % 2; expr abc : 'a\(.\)'; expr substr abc 2 1; expr length abc
seq -w -s , 1 2 10; seq -f %g 0.5 -0.25 0; yes a | head -n 2; head -c 3 /f; tail -n +2 /f; tail -c 2 /f; head -n -1 /f
cut -d , -f 1,3- /f; cut -c 2-4 --complement /f; wc -lwc /f; paste -s -d ',\n' /f /f; tac /f; rev /f; uniq -c /f
tr -s '[:space:]a-c' 'x\n[y*]' </f; tr -dc 'a-z\012' </f
sort -t , -k 2,2n -k 1.2r -u /f; sort -V /f
grep -n -A 1 -B 1 -m 2 -o -e 'n\{1,2\}[[:digit:]]' /f; grep -Ewx '(a|b)+' /f; grep -rlF a /d
sed -n -e '1!G;h;$p' -e '0,/a/{s/\(.\)/\1&/2g;y/ab/cd/}' -e '2,+1d' /f; sed -i.bak '$a x' /f
awk -F , -v n=2 '{ s += $n; $5 = substr($1, 2, 3); NF = 2; printf "%5.2f %s %c %*d\n", s / NR, $0, 65, 3, 1 } END { print split(s, p, /x/), index(s, 1) }' /f
awk '/a/,/b/ { gsub(/[0-9]+/, "&"); x[$1, 2]++; for (k in x) delete x[k]; if (match($0, "b")) print RSTART % 2 ^ 3 > "/out" }' /f
echo '{"a":[1,2]}' | jq -r --arg n x --argjson m 1 '.a[0:1][] + $m | tostring'
base64 -w 8 /f | base64 -d; sha256sum /f | sha256sum -c; cmp -s /f /f; echo '$A ${B}' | envsubst '$A'
ls -lah /d /f; find / -maxdepth 2 -type f -name 'f*' -exec cat {} \; ; stat -c '%s %a %n %Y' /f; du -sh /
cp -r /d /e; mv -t /d /f; install -D -m 600 /d/f /a/b; touch /f; chmod -R u+x,go-w /d; chown a:b /f; rm -rf /e; rmdir /d/e
mktemp -d /aXXXX; basename /a/b.c .c; dirname /a/b; realpath -m ../x; readlink -f /f
env -u A B=1 printenv B; xargs -n 2 -I {} echo {} </f; xargs -d , -L 1 </f; timeout -s 9 -k 1 0.1 sleep 1m; sudo -u x nice -n 5 id -u
date -u -d '@1700000000' '+%F %T %s %3N %-d'; date -d '2 days ago' -Iseconds; date --rfc-3339=ns; uname -n; logger -t x y
hostname -f; getent hosts localhost; nslookup -type=SRV localhost 10.0.0.2; host -t A localhost; ping -c 1 -W 1 localhost; ip -4 -o addr show eth0
nc -z -w 1 localhost 22; wget -q -T 1 -O - http://localhost:1/; ssh -o A=b -p 22 root@localhost true; scp -r /f localhost:/g
systemctl -q is-active etcd; journalctl -u etcd -n 2; pkill -s 9 etcd
